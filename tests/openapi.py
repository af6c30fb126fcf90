"""Holds a reply of the API against the OpenAPI schema. conftest.py does so with each reply that any test gets."""

import json
import re
from functools import cache

from drf_spectacular.generators import SchemaGenerator
from jsonschema import Draft202012Validator


@cache
def document():
    """The schema, in which an object may have only the keys that are described."""
    return json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str), object_hook=_closed)


def _closed(part):
    is_object = part.get("type") == "object" and "properties" in part
    return {"additionalProperties": False} | part if is_object else part


def operations():
    return {(method.upper(), path) for path, methods in document()["paths"].items() for method in methods}


def operation_of(method, address):
    """None for what the schema does not offer."""
    for path in document()["paths"]:
        # An option's key may hold a slash.
        pattern = re.sub(r"{\w+}", "[^/]+", path.replace("{key}", ".+"))
        if re.fullmatch(pattern, address) and (method, path) in operations():
            return method, path
    return None


def check_reply(method, address, status, content_type, read):
    """`read` gives the body. It is called only for JSON, so that a download stays a stream."""
    if not address.startswith("/api/v1/") or method in ("HEAD", "OPTIONS"):
        return
    where = f"{method} {address} answered {status}"
    operation = operation_of(method, address)
    if operation is None:
        assert status >= 300 or address in ("/api/v1/", "/api/v1/schema/", "/api/v1/docs/"), f"{where}, undescribed"
        return
    replies = document()["paths"][operation[1]][method.lower()]["responses"]
    assert str(status) in replies, f"{where}, which is not described"
    contents = replies[str(status)].get("content")
    if contents is None:
        assert not read(), f"{where} with a body"
        return
    described = contents.get(content_type.partition(";")[0]) or contents.get("*/*")
    assert described, f"{where} as {content_type}"
    if content_type.startswith("application/json") and described["schema"].get("format") != "binary":
        validator = Draft202012Validator(described["schema"] | {"components": document()["components"]})
        faults = [f"{fault.json_path}: {fault.message}" for fault in validator.iter_errors(json.loads(read()))]
        assert faults == [], where


def check_django_reply(response):
    def read():
        content = response.getvalue()
        if response.streaming:
            response.streaming_content = [content]
        return content

    request = response.wsgi_request
    check_reply(request.method, request.path, response.status_code, response.get("Content-Type", ""), read)


def check_httpx_reply(response):
    request, content_type = response.request, response.headers.get("Content-Type", "")
    check_reply(request.method, request.url.path, response.status_code, content_type, response.read)
