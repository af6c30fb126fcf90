"""A small schema, and stored records to put under it."""

import json

from django.conf import settings

from loader_admin.models import Assortment, EntityType, OptionSet, Project, Record
from loader_admin.services.rules.schema import remove
from loader_admin.services.rules.schema.editing import existing
from loader_admin.services.rules.setup import apply_setup
from pipeline.definitions.schema import scope_of
from pipeline.definitions.setup import Setup
from pipeline.definitions.yaml_text import read_yaml

SHOP = """
loaderConfigs:
  - name: Autumn
    loadType: [ITEM, ASSORTMENT]
    federatedMappings: {federatedId: SKU, origin: NO}
    conditionalColumns:
      - {toProperty: code, conditions: [{conditional: "{a} > 1", value: 007}, {conditional: "true", value: 2.5}]}
    assortmentSplit: {fieldToSplitOn: market, values: [{value: eu, assortmentId: fall-eu}]}
assortments: [{identifier: fall-eu, name: Europe, project: fall}]
projects: [{identifier: fall, name: Fall}]
entityTypes:
  - path: item:product
    label: Goods
    properties:
      - {slug: brand, label: Brand, type: string}
      - {slug: width, type: measurement, unit: mm, precision: 0}
      - {slug: wood, type: single_select, optionSet: material}
      - {slug: materials, type: multi_select, optionSet: material}
      - {slug: maker, type: reference, target: "custom-entity:maker", level: family}
  - path: custom-entity:maker
optionSets:
  - slug: material
    name: Material
    options: [{key: oak, label: Oak, code: 01}, {key: steel}, {key: 'é "x"/y'}]
"""


def apply(text):
    apply_setup(Setup.parse(read_yaml(text, settings.LIMITS)))


def store(path, values, scope=None):
    members = (
        json.dumps({slug: values[slug]}, ensure_ascii=False, separators=(",", ":"))[1:-1] for slug in sorted(values)
    )
    Record.objects.create(
        scope=scope or scope_of(path),
        federated_id=f"R{Record.objects.count()}",
        type_path=path,
        data="{\n" + ",\n".join(members) + "\n}",
        last_process_id=0,
        creator_config_id=0,
    )


def remove_entity_type(path):
    return remove(EntityType.objects.get(path=path))


def remove_property(path, slug):
    return remove(existing(EntityType.objects.get(path=path).properties, "slug", slug))


def remove_option_set(slug):
    return remove(OptionSet.objects.get(slug=slug))


def remove_option(slug, key):
    return remove(OptionSet.objects.get(slug=slug).options.get(key=key))


def remove_project(identifier):
    return remove(Project.objects.get(identifier=identifier))


def remove_assortment(identifier):
    return remove(Assortment.objects.get(identifier=identifier))
