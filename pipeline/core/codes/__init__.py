"""The catalogue of issue kinds, one module per subject. Codes are stored and public: never rename one."""

import importlib
import pkgutil
from functools import cache

from pipeline.core.issues import IssueKind


@cache
def catalogue() -> dict[str, IssueKind]:
    """Every kind of issue, by its code."""
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    return {kind.code: kind for module in modules for kind in vars(module).values() if isinstance(kind, IssueKind)}
