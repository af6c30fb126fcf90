import subprocess
import sys

IMPORT_EVERYTHING = """
import importlib, pkgutil, sys
import pipeline
for module in pkgutil.walk_packages(pipeline.__path__, "pipeline."):
    if not module.name.endswith(".__main__"):
        importlib.import_module(module.name)
print(*sys.modules)
"""


def test_the_pipeline_imports_neither_django_nor_celery():
    done = subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING], capture_output=True, text=True, check=True)
    modules = done.stdout.split()
    assert "pipeline.catalog.plan" in modules
    assert not {name.partition(".")[0] for name in modules} & {"django", "celery", "kombu", "loader_admin"}
