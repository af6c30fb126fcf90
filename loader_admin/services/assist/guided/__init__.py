"""The guided first load: from a file that no loader knows to its type, adapter, loader and dry run."""

from loader_admin.services.assist.guided.files import unfinished_feeds

__all__ = ["unfinished_feeds"]
