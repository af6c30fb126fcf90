"""What the OpenAPI schema says of every operation: how it is signed in, and how it may refuse."""

from typing import Any

from drf_spectacular.authentication import TokenScheme
from drf_spectacular.openapi import AutoSchema

from loader_admin.infra.access import SAFE_METHODS

REFUSAL = {"$ref": "#/components/schemas/Refusal"}
_FIELD_ERRORS = {"$ref": "#/components/schemas/FieldErrors"}
_DETAIL = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
_BY_FIELD = {
    "type": "object",
    "description": "Messages by field, nested as the request is, with list positions as keys.",
    "additionalProperties": {"oneOf": [{"type": "array", "items": {"type": "string"}}, _FIELD_ERRORS]},
}
_MEANINGS = {
    400: "The request is at fault.",
    401: "There is no valid token or session.",
    403: "The user's group is too low, or a session's write lacks its CSRF token.",
    404: "There is no such thing, or no such page.",
    409: "Its state does not allow this.",
    413: "The request is too large.",
    415: "The body's content type is not taken here.",
    503: "The database or the file storage is away.",
    507: "The server's disk is full.",
}


class HashedTokenScheme(TokenScheme):
    """Describes the `Authorization` header. Defining the class registers it."""

    target_class = "loader_admin.api.authentication.HashedTokenAuthentication"


class SchemaWithRefusals(AutoSchema):
    """Adds the refusals that follow from an operation's method and address to the replies that it declares."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            replies = {str(status): _reply(status) for status in self._refusals()} | operation["responses"]
            operation["responses"] = dict(sorted(replies.items()))
        return operation

    def _refusals(self) -> list[int]:
        statuses = [400, 404, 503]
        if self.view.authentication_classes:
            statuses += [401, 403, 409]
        if self.method not in SAFE_METHODS:
            statuses += [413, 415, 507]
        return statuses


def _reply(status: int) -> dict[str, Any]:
    schema = {"oneOf": [REFUSAL, _FIELD_ERRORS]} if status == 400 else REFUSAL
    content: dict[str, Any] = {"application/json": {"schema": schema}}
    if status in (413, 507):
        # The web server answers by itself for an upload that it cannot keep.
        content["text/plain"] = {"schema": {"type": "string"}}
    return {"description": _MEANINGS[status], "content": content}


def add_refusals(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """The hook that defines the two shapes to which the refusals refer."""
    result["components"]["schemas"] |= {"Refusal": _DETAIL, "FieldErrors": _BY_FIELD}
    return result
