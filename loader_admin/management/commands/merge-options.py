"""`loader-admin merge-options`: make one option an alias of another."""

from argparse import ArgumentParser

from loader_admin.management.rewriting import RewriteCommand
from loader_admin.models.processes import OPTION_MERGE


class Command(RewriteCommand):
    help = "Replace one option by another, in stored values and in rules. The first becomes an alias of the second."
    kind = OPTION_MERGE

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("option_set", metavar="SET", help="The option set's slug.")
        parser.add_argument("source", metavar="OPTION")
        parser.add_argument("target", metavar="INTO")
        super().add_arguments(parser)
