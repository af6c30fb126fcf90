"""The six operations on a kind of definition."""

from collections.abc import Callable
from typing import Any, ClassVar

from pydantic.alias_generators import to_camel
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from loader_admin.api.definition_serializers import DefinitionSerializer
from loader_admin.api.parsers import JSONParser
from loader_admin.infra.access import Role
from loader_admin.services.rules.schema.editing import editing
from loader_admin.services.rules.schema.removing import Removal, remove
from pipeline.core.names import quote
from pipeline.definitions.base import Definition, Invalid


class DefinitionViewSet(ReadOnlyModelViewSet):
    """A resource that takes and gives a definition. A subclass names its `queryset`, and the services to call."""

    definition: ClassVar[type[Definition]]
    key: ClassVar[str]  # the field, of both the definition and the row, that tells one from another
    definition_of: Callable[[Any], Definition]
    save_definition: Callable[[Any], Any]
    can_rename = False
    write_role = Role.ADMIN
    serializer_class = DefinitionSerializer
    parser_classes = [JSONParser]

    def save(self, definition: Any, row: Any) -> Any:
        """Store the definition and return its row. `row` is None for a new one."""
        return self.save_definition(definition)

    def remove(self, row: Any) -> Removal | None:
        return remove(row)

    def create(self, request: Request, **kwargs: Any) -> Response:
        definition = self.definition.parse(self._body())
        name = getattr(definition, self.key)
        with editing():
            if self.get_queryset().filter(**{self.key: name}).exists():
                raise Invalid.at(f"{quote(name)} exists already. Change it with PUT or PATCH.", self.key)
            return self.show(self.save(definition, None), status.HTTP_201_CREATED)

    def update(self, request: Request, *, partial: bool = False, **kwargs: Any) -> Response:
        body = self._body()
        with editing():
            row = self.get_object()
            definition = self.definition.parse(self.definition_of(row).dump() | body if partial else body)
            if not self.can_rename and getattr(definition, self.key) != getattr(row, self.key):
                raise Invalid.at(f"The {self.key} cannot change, because other things refer to it.", self.key)
            return self.show(self.save(definition, row))

    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        return self.update(request, partial=True)

    def destroy(self, request: Request, **kwargs: Any) -> Response:
        with editing():
            row = self.get_object()
            return self.removed(row, self.remove(row))

    def removed(self, row: Any, outcome: Removal | None) -> Response:
        return self.show(row) if outcome == "archived" else Response(status=status.HTTP_204_NO_CONTENT)

    def show(self, row: Any, code: int = status.HTTP_200_OK) -> Response:
        # Fetched again, because what was prefetched before a save is stale.
        return Response(self.get_serializer(self.get_queryset().get(pk=row.pk)).data, code)

    def _body(self) -> dict[str, Any]:
        """The request's JSON with camelCase keys, and without `id`, so that a response can be edited and sent back."""
        if not isinstance(self.request.data, dict):
            raise Invalid.at("Send a JSON object.")
        fields = self.definition.model_fields
        return {
            to_camel(key) if key in fields else key: value for key, value in self.request.data.items() if key != "id"
        }
