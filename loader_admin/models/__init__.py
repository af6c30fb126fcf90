from loader_admin.models.feeds import Feed
from loader_admin.models.processes import LoaderProcess, PreprocessorCall, Status
from loader_admin.models.records import CatalogRevision, Record, RecordCount
from loader_admin.models.rules import Adapter, AdapterVersion, ConfigVersion, LoaderConfig, Rules, Version
from loader_admin.models.schema import Assortment, EntityType, Option, OptionSet, Project, Property

__all__ = [
    "Adapter",
    "AdapterVersion",
    "Assortment",
    "CatalogRevision",
    "ConfigVersion",
    "EntityType",
    "Feed",
    "LoaderConfig",
    "LoaderProcess",
    "Option",
    "OptionSet",
    "PreprocessorCall",
    "Project",
    "Property",
    "Record",
    "RecordCount",
    "Rules",
    "Status",
    "Version",
]
