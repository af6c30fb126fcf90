"""with_import_export.py FEED FOLDER [--bulk]: imports the feed by its first column into FOLDER/products.db."""

import sys
from pathlib import Path

import django
import tablib
from django.conf import settings
from django.db import connection, models

feed, folder, *options = sys.argv[1:]
database = {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/products.db"}
settings.configure(DATABASES={"default": database}, INSTALLED_APPS=["import_export"])
django.setup()

from import_export import instance_loaders, resources  # noqa: E402

dataset = tablib.Dataset().load(Path(feed).read_text(encoding="utf-8"), format="csv")
dataset.headers = key, *others = [header.lower().replace(" ", "_") for header in dataset.headers]
fields: dict[str, object] = {key: models.TextField(unique=True), **{name: models.TextField() for name in others}}
meta = type("Meta", (), {"app_label": "import_export", "db_table": "products"})
product = type("Product", (models.Model,), {"__module__": __name__, "Meta": meta, **fields})
with connection.schema_editor() as editor:
    editor.create_model(product)

bulk = {"use_bulk": True, "skip_diff": True, "instance_loader_class": instance_loaders.CachedInstanceLoader}
chosen = {"model": product, "import_id_fields": [key], "exclude": ["id"], **(bulk if options else {})}
resource = type("Resource", (resources.ModelResource,), {"Meta": type("Meta", (), chosen)})
resource().import_data(dataset, raise_errors=True)
