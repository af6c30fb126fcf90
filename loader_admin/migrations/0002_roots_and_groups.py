from django.apps.registry import Apps
from django.db import migrations

ROOTS = {
    "item": ("Item", []),
    "color": (
        "Color",
        [("hex", "Hex", "string"), ("red", "Red", "number"), ("green", "Green", "number"), ("blue", "Blue", "number")],
    ),
    "custom-entity": ("Custom entity", []),
    "size-range-template": ("Size range template", [("sizeRange", "Size Range", "size_range")]),
    "project-item": ("Project item", []),
    "assortment-item": ("Assortment item", []),
}


def create_roots_and_groups(apps: Apps, schema_editor: object) -> None:
    for path, (label, properties) in ROOTS.items():
        root = apps.get_model("loader_admin", "EntityType").objects.create(path=path, label=label)
        for slug, title, kind in properties:
            root.properties.create(slug=slug, label=title, type=kind, keep_case=slug == "hex")
    for name in ("Viewer", "Operator", "Admin"):
        apps.get_model("auth", "Group").objects.get_or_create(name=name)


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0001_initial"), ("auth", "0012_alter_user_first_name_max_length")]
    operations = [migrations.RunPython(create_roots_and_groups)]
