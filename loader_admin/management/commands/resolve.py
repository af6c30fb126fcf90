"""`loader-admin resolve`: let the loaders' priorities take effect."""

from loader_admin.management.rewriting import RewriteCommand
from loader_admin.models.processes import RESOLUTION


class Command(RewriteCommand):
    help = "Work out again which supplier's values show, after a set-up file has changed priorities."
    kind = RESOLUTION
