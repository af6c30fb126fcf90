"""`loader-admin move`: move a type's entities into another."""

from argparse import ArgumentParser

from loader_admin.management.rewriting import RewriteCommand
from loader_admin.models.processes import MOVE


class Command(RewriteCommand):
    help = "Move a type's entities, and the loaders that make them, into another type."
    kind = MOVE

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="TYPEPATH")
        parser.add_argument("target", metavar="INTO")
        super().add_arguments(parser)
