"""What people do in a week, through a real worker. `make test-cluster` runs it on PostgreSQL with Redis."""

import csv
import io

from tests.serving import CASE_CONFIG

FILE = "sku,name,price,watts\nA,Jar,4,40\nB,Mug,ask,60\n"


def test_a_schema_edit_an_approval_rows_with_errors_and_an_undo(site):
    site.open(CASE_CONFIG | {"name": "lenient", "onRowError": "skip"})
    (product,) = site.api.get("entity-types/", params={"path": "item:product"}).json()["results"]
    edit = {"properties": [{"slug": "watts", "type": "number"}]}
    site.api.patch(f"entity-types/{product['id']}/", json=edit).raise_for_status()

    number = site.upload(FILE, "lenient", dryRun=True)
    assert (site.reaches(number)["status"], site.catalog()) == ("AWAITING_REVIEW", {})
    site.api.post(f"loader-processes/{number}/approve/").raise_for_status()
    assert site.reaches(number)["status"] == "COMPLETED"
    jar = {"A": {"price": 4, "watts": 40}}
    assert site.catalog() == jar

    rows = site.sign_in().get(f"/processes/{number}/error-rows/").content.decode("utf-8-sig")
    assert [row["sku"] for row in csv.DictReader(io.StringIO(rows))] == ["B"]
    mended = site.upload(rows.replace(",ask,", ",5,"), "lenient")
    assert site.reaches(mended)["status"] == "COMPLETED"
    assert site.catalog() == jar | {"B": {"price": 5, "watts": 60}}

    undo = site.api.post(f"loader-processes/{mended}/undo/").json()["id"]
    assert (site.reaches(undo)["status"], site.catalog()) == ("COMPLETED", jar)
