"""`loader-admin convert`: change a property that has values."""

from argparse import ArgumentParser

from loader_admin.management.rewriting import RewriteCommand, add_drop_argument
from loader_admin.models.processes import CONVERSION
from pipeline.definitions.entity_types import PropertyType


class Command(RewriteCommand):
    help = "Give a property another type, unit, level or precision, and convert its values and the rules that name it."
    kind = CONVERSION

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("type_path", metavar="TYPEPATH", help="An entity type that has the property.")
        parser.add_argument("slug", metavar="PROPERTY")
        parser.add_argument("--type", choices=[kind.value for kind in PropertyType], metavar="TYPE")
        parser.add_argument("--option-set", metavar="SLUG", help="It is created, or gets the options that it lacks.")
        parser.add_argument("--unit")
        parser.add_argument("--target", metavar="TYPEPATH", help="What a reference points to.")
        parser.add_argument("--level", choices=["family", "option"])
        parser.add_argument("--precision", type=int, metavar="DECIMALS")
        add_drop_argument(parser)
        super().add_arguments(parser)
