"""`loader-admin merge-properties`: make one property an alias of another."""

from argparse import ArgumentParser

from loader_admin.management.rewriting import RewriteCommand, add_drop_argument
from loader_admin.models.processes import PROPERTY_MERGE


class Command(RewriteCommand):
    help = "Give one property's values and rules to another that means the same. The first becomes its alias."
    kind = PROPERTY_MERGE

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("type_path", metavar="TYPEPATH", help="A type that has the property, or whose subtypes do.")
        parser.add_argument("source", metavar="PROPERTY")
        parser.add_argument("target", metavar="INTO")
        add_drop_argument(parser)
        super().add_arguments(parser)
