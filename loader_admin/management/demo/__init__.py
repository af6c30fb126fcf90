"""A small invented catalog, with loads that show each outcome, two suppliers that overlap, and a correction."""

from pathlib import Path

from django.conf import settings
from django.core.files import File

from loader_admin.models import LoaderConfig, LoaderProcess
from loader_admin.models.processes import CORRECTION
from loader_admin.services.processes.actions import start_load
from loader_admin.services.processes.feeds import store_feed
from loader_admin.services.processes.kinds.by_hand import start_by_hand
from loader_admin.services.processes.queue import in_foreground
from loader_admin.services.processes.running import run
from loader_admin.services.rules.setup import apply_setup
from pipeline.definitions.corrections import Correction
from pipeline.definitions.setup import Setup
from pipeline.definitions.yaml_text import read_yaml

FOLDER = Path(__file__).parent
# Each file with its loader, in the order of loading.
LOADS = (
    ("Furniture price list", "furniture-week-1.csv"),
    ("Furniture price list", "furniture-week-2-faulty.csv"),
    ("Furniture price list", "furniture-week-2.csv"),
    ("Tannhof Wohnen", "tannhof-preisliste.csv"),
    ("Juniper Wick Lighting", "juniper-wick-price-list.xlsx"),
    ("Knitwear shades", "knitwear-shades.csv"),
    ("Knitwear line plan", "line-plan-1.csv"),
    ("Knitwear line plan", "line-plan-2.csv"),
    ("Harbour Wholesale", "harbour-stock.csv"),
)
CORRECTED = {"ids": ["F-0102"], "values": {"netWeight": "14.5 kg"}}


def install_demo() -> None:
    """Add the demo's definitions and run its loads. Only once, so that what people have made of it stays."""
    if LoaderProcess.objects.filter(feed__filename=LOADS[0][1]).exists():
        return
    apply_setup(Setup.parse(read_yaml((FOLDER / "setup.yaml").read_bytes(), settings.LIMITS)))
    for config_name, filename in LOADS:
        config = LoaderConfig.objects.get(name=config_name)
        with (FOLDER / filename).open("rb") as content:
            feed = store_feed(File(content), config, None)
        with in_foreground() as fields:
            run(start_load(config, feed, None, **fields).pk, foreground=True)
    with in_foreground() as fields:
        run(start_by_hand(CORRECTION, Correction.parse(CORRECTED), None, **fields).pk, foreground=True)
