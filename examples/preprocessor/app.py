"""A preprocessor that completes barcodes and adds a gross price. Start it with `python app.py`; it needs only Flask.

The environment may set PORT, CALLBACK_URL, DELIMITER and VAT_PERCENT.
"""

import csv
import io
import json
import os
import re
import threading
import urllib.request
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from flask import Flask, request

CALLBACK_URL = os.environ.get("CALLBACK_URL", "http://127.0.0.1:8080/api/v1/restendpoint/callback")
DELIMITER = os.environ.get("DELIMITER", ",").replace("tab", "\t")
VAT_PERCENT = Decimal(os.environ.get("VAT_PERCENT", "25"))

app = Flask(__name__)


@app.post("/preprocess/sync")
def answer_at_once() -> dict[str, Any]:
    return reply_to(request.get_json())


@app.post("/preprocess/async")
def answer_by_callback() -> tuple[dict[str, str], int]:
    threading.Thread(target=call_back, args=[request.get_json()]).start()
    return {"status": "accepted"}, 202


def call_back(call: dict[str, Any]) -> None:
    body = json.dumps(reply_to(call)).encode()
    callback = urllib.request.Request(CALLBACK_URL, body, {"Content-Type": "application/json"})
    try:
        urllib.request.urlopen(callback, timeout=300).close()
    except OSError as error:
        app.logger.error("The callback to %s failed: %s", CALLBACK_URL, error)


def reply_to(call: dict[str, Any]) -> dict[str, Any]:
    data = call["data"]
    # JSON and XML come as `rawData`, and go back as they are.
    changed = enriched(data["header"], data["rows"]) if "rows" in data else {}
    return {"pipelineToken": call["pipelineToken"], "pipelineName": call["pipelineName"], "data": data | changed}


def enriched(header: list[str], records: list[str]) -> dict[str, list[str]]:
    names = [name.lower() for name in header]
    rows = list(csv.reader(records, delimiter=DELIMITER))
    for place, name in enumerate(names):
        if name in ("ean", "barcode"):
            for row in rows:
                row[place] = with_check_digit(row[place])
    if "net price" in names and "gross price" not in names:
        header = [*header, "Gross price"]
        rows = [[*row, gross_price(row[names.index("net price")])] for row in rows]
    return {"header": header, "rows": [as_record(row) for row in rows]}


def with_check_digit(barcode: str) -> str:
    """Twelve digits are taken for an EAN-13 that lacks its last one."""
    if not re.fullmatch(r"[0-9]{12}", barcode):
        return barcode
    total = sum(int(digit) * weight for digit, weight in zip(barcode, (1, 3) * 6, strict=True))
    return f"{barcode}{-total % 10}"


def gross_price(net: str) -> str:
    """With the decimal mark of the net price. Empty where that is not a plain amount."""
    if not re.fullmatch(r"[0-9]{1,12}([.,][0-9]{1,2})?", net):
        return ""
    gross = (Decimal(net.replace(",", ".")) * (1 + VAT_PERCENT / 100)).quantize(Decimal("0.01"), ROUND_HALF_UP)
    return str(gross).replace(".", "," if "," in net else ".")


def as_record(cells: list[str]) -> str:
    record = io.StringIO()
    csv.writer(record, delimiter=DELIMITER).writerow(cells)
    return record.getvalue().removesuffix("\r\n")


if __name__ == "__main__":
    app.run("127.0.0.1", int(os.environ.get("PORT", "5500")))
