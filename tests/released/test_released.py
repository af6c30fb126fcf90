"""A data folder that an earlier release wrote opens, answers as it did, and goes on working. See make.py."""

import json
import tarfile
from contextlib import closing

import pytest

from tests.released.make import HERE, comparable, get_json, xlsx
from tests.serving import Installation


class Upgraded(Installation):
    """A release's folder under today's code. `answers` is what the release said of it."""

    def __init__(self, archive, folder):
        super().__init__(folder)
        with tarfile.open(archive) as packed:
            packed.extractall(folder, filter="data")
        self.answers = json.loads((folder / "answers.json").read_text())
        self.password = self.answers["password"]

    def assert_exports(self, exports):
        for query, content in exports:
            today = self.console.get("/catalog/export/", params=query).raise_for_status().content
            assert comparable(today, query["format"]) == content, query

    def items(self):
        lines = self.console.get("/catalog/export/", params={"type": "item", "format": "jsonl"}).text.splitlines()
        return {item["federatedId"]: item for item in map(json.loads, lines)}

    def act(self, action, number):
        response = self.api.post(f"loader-processes/{number}/{action}/")
        assert response.is_success, response.text
        return self.reaches(response.json()["id"])

    def last_file(self, config):
        feed = [process["feed"] for process in self.answers["processes"] if process["config"] == config][-1]
        return self.api.get(f"feeds/{feed}/file/").raise_for_status().content


@pytest.fixture(scope="module", params=sorted(HERE.glob("*.tar.xz")), ids=lambda archive: archive.name[:7])
def served(request, tmp_path_factory):
    """`serve` migrates it. The password and the token are those that the release gave out."""
    served = Upgraded(request.param, tmp_path_factory.mktemp("released"))
    served.serve("--workers", "1")
    try:
        served.api.headers["Authorization"] = f"Token {served.answers['token']}"
        with closing(served.sign_in()) as served.console:
            yield served
    finally:
        served.stop()


@pytest.fixture
def upgraded(served):
    with served.restored():
        yield served
    served.check_log()


def assert_keeps(today, then, where):
    """Later releases may add keys, and reword messages."""
    if isinstance(then, dict):
        for key in then:
            assert key in today, (where, key)
            if key != "message":
                assert_keeps(today[key], then[key], f"{where} {key}")
    elif isinstance(then, list):
        assert len(today) == len(then), where
        for number, pair in enumerate(zip(today, then, strict=True)):
            assert_keeps(*pair, f"{where} {number}")
    else:
        assert today == then, where


def test_there_is_a_folder_of_the_first_release():
    assert (HERE / "18b4597.tar.xz").exists()


def test_every_export_is_as_it_was(upgraded):
    upgraded.assert_exports(upgraded.answers["exports"])


def test_processes_step_files_changes_and_definitions_are_as_they_were(upgraded):
    processes = {f"loader-processes/{process['id']}/": process for process in upgraded.answers["processes"]}
    for address, then in (processes | upgraded.answers["api"]).items():
        assert_keeps(get_json(upgraded, address), then, address)


def test_processes_have_their_users_names(upgraded):
    started = "loader_admin_loaderprocess JOIN auth_user ON auth_user.id = started_by_id"
    assert set(upgraded.sql(f"SELECT started_by_name, username FROM {started}")) == {("buyer", "buyer")}


def test_the_pages_open(upgraded):
    pages = ["/", "/processes/", "/catalog/", "/catalog/entity/?id=00710"]
    for section, resource in (("loaders", "loader-configs/"), ("adapters", "adapters/"), ("feeds", "feeds/")):
        pages += [f"/{section}/{each['id']}/" for each in upgraded.answers["api"][resource]["results"]]
    for process in upgraded.answers["processes"]:
        below = ["", "issues/", "issues/file/"]
        if process["status"] != "FAILED":
            below += ["review/", "review/file/"]
        if not process["undoes"]:
            below += ["steps/1/", f"steps/{len(process['steps'])}/", "fixes/"]
        pages += [f"/processes/{process['id']}/{page}" for page in below]
    answers = {page: upgraded.console.get(page, follow_redirects=True).status_code for page in pages}
    assert {page: status for page, status in answers.items() if status != 200} == {}


def test_an_adapter_has_a_first_version_and_its_loaders_follow_a_new_name(upgraded):
    then = upgraded.answers["api"]
    config = next(each for each in then["loader-configs/"]["results"] if each["adapter"])
    adapter = next(each for each in then["adapters/"]["results"] if each["name"] == config["adapter"])
    assert "Created the adapter." in upgraded.console.get(f"/adapters/{adapter['id']}/versions/").text

    upgraded.api.patch(f"adapters/{adapter['id']}/", json={"name": "Renamed"}).raise_for_status()
    assert get_json(upgraded, f"loader-configs/{config['id']}/")["adapter"] == "Renamed"
    assert "adapter: Renamed" in upgraded.console.get(f"/loaders/{config['id']}/versions/1/").text


@pytest.mark.parametrize(
    ("sku", "slug", "in_the_file"),
    [
        ("F-0104", "overallWidth", "1.4 m"),
        ("TW-1010", "listPrice", "1.091,60"),
        ("JW-110", "finish", "Matte Black"),
        ("KN-110-OAT", "ticketPrice", "89.00"),
        ("00710", "listPrice", "26,50 €"),
        ("P-1", "listPrice", "310.5"),
        ("K-1", "collectionName", "4.00638E+12"),
    ],
)
def test_a_value_is_traced_to_its_file(upgraded, sku, slug, in_the_file):
    page = upgraded.console.get("/catalog/trace/", params={"id": sku, "property": slug})
    assert (page.status_code, in_the_file in page.text) == (200, True)


@pytest.mark.parametrize("dry_run", [True, False], ids=["a dry run", "held by a guard"])
def test_a_waiting_load_is_approved(upgraded, dry_run):
    waiting = [process for process in upgraded.answers["processes"] if process["status"] == "AWAITING_REVIEW"]
    (number,) = [process["id"] for process in waiting if process["dryRun"] == dry_run]
    process = upgraded.act("approve", number)
    if process["status"] == "AWAITING_REVIEW":  # by a guard that the release did not have
        process = upgraded.act("approve", number)
    assert process["status"] == "COMPLETED", process
    upgraded.assert_exports(upgraded.answers["approve"][str(number)])


def test_an_old_load_is_undone(upgraded):
    ((number, exports),) = upgraded.answers["undo"].items()
    assert upgraded.act("undo", number)["status"] == "COMPLETED"
    upgraded.assert_exports(exports)


def edited(*replacements):
    def edit(content):
        for old, new in replacements:
            assert old.encode() in content
            content = content.replace(old.encode(), new.encode())
        return content

    return edit


JUNIPER = [
    ["Juniper Wick Lighting: Spring 2026 Price List"],
    [],
    ["Item No.", "Item Description", "MSRP", "Color", "Width (in)"],
    ["JW-110", "HARBOR LED FLOOR LAMP", 299, "Matte Black", 16],
    ["JW-120", "HARBOR TABLE LAMP", 149.5, "White", 15],
]
# Each loader's next file, or how it differs from its last, and every value that it changes.
NEXT_WEEK = {
    "Furniture price list": (
        edited(("Writing Desk,599.00", "Writing Desk,629.00")),
        {"F-0118": {"listPrice": 629, "priceBand": "Premium"}},
    ),
    "Tannhof Wohnen": (
        edited(("1.091,60", "1.100,00"), (";460;", ";480;")),
        {"TW-1010": {"listPrice": 1309}, "TW-1020": {"overallWidth": {"value": 48, "unit": "cm"}}},
    ),
    "Juniper Wick Lighting": (
        xlsx(JUNIPER),
        {"JW-110": {"listPrice": 299}, "JW-120": {"overallWidth": {"value": 38.1, "unit": "cm"}}},
    ),
    "Maison Lune": (
        "sku;name;List Price\n00710;Vase Écume;27,90 €\n00720;Miroir Aube;1.349,00 €\n",
        {"00710": {"listPrice": 27.9}, "00720": {"listPrice": 1349}},
    ),
    "Polar PLM": (
        '[{"sku": "P-1", "name": "Drift Rug", "listPrice": 315.25, "madeOf": ["wool"]}]',
        {"P-1": {"listPrice": 315.25, "madeOf": ["wool"]}},
    ),
    "Kiln": (
        "sku,name,Collection,List Price,Overall Width\n"
        "K-1,Ash Jar,Ash,18.00,12 cm\nK-2,Ash Mug,Ash,9.90,8 cm\nK-3,Ash Bowl,Ash,14.00,20 cm\n",
        {"K-1": {"collectionName": "Ash"}, "K-2": {"listPrice": 9.9, "overallWidth": {"value": 8, "unit": "cm"}}},
    ),
    "Loom": (
        xlsx([["sku", "name", "List Price"], ["L-1", "Twill Throw", 89], ["L-2", "Twill Pad", 44.5]]),
        {"L-2": {"listPrice": 44.5}},
    ),
}


def load_next(upgraded, config, content):
    """Its loader's review that waits is discarded first, as a newer file makes it pointless."""
    for process in upgraded.answers["processes"]:
        if (process["config"], process["status"]) == (config, "AWAITING_REVIEW"):
            upgraded.act("cancel", process["id"])
    last = next(each for each in upgraded.answers["api"]["feeds/"]["results"] if each["config"] == config)
    content = content(upgraded.last_file(config)) if callable(content) else content
    process = upgraded.reaches(upgraded.upload(content, config, f"next-{last['filename']}"))
    assert process["status"] == "COMPLETED", (process["holdReasons"], process["issues"])
    return process


@pytest.mark.parametrize("config", NEXT_WEEK)
def test_next_weeks_file_loads(upgraded, config):
    content, changes = NEXT_WEEK[config]
    expected = upgraded.items()
    for sku, values in changes.items():
        expected[sku]["properties"] |= values
    assert load_next(upgraded, config, content)["counts"]["updated"] == len(changes)
    assert upgraded.items() == expected


def test_next_weeks_line_plan_loads(upgraded):
    process = load_next(upgraded, "Knitwear line plan", edited((",12900,", ",135.00,")))
    items = upgraded.items()
    prices = [items[sku]["properties"]["ticketPrice"] for sku in ("KN-120-EMB", "KN-140-FIR", "KN-160-FOG")]
    assert (prices, items["KN-160-FOG"]["parent"]) == ([135, 39, 79], "KN-160")
    assert process["assortments"]["first-frost-europe"] == {"adds": 2, "updates": 3, "deletes": 1, "unchanged": 9}


def test_a_loader_knows_the_currency_of_its_last_file_before_the_upgrade(upgraded):
    process = upgraded.reaches(upgraded.upload("sku;name;List Price\n00710;Vase Écume;199 DKK\n", "Maison Lune"))
    assert process["status"] == "AWAITING_REVIEW"
    assert "in this loader's last file" in process["holdReasons"][0]
