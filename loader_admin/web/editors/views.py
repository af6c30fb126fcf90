"""What the pages that edit loader configs and adapters share."""

from dataclasses import dataclass
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from loader_admin.infra.access import Role, has_role
from pipeline.definitions.yaml_text import write_yaml


@dataclass(frozen=True)
class Editor:
    noun: str
    role: Role
    setup_key: str
    # The templates of the page around the form, and of the notice that someone else has saved meanwhile.
    page: str
    conflict: str
    preview_route: str

    def render(self, request: HttpRequest, template: str, pk: int | None, context: dict[str, Any]) -> HttpResponse:
        preview_url = reverse(self.preview_route, args=[pk] if pk else [])
        own = {"editor": self, "can_edit": has_role(request.user, self.role), "preview_url": preview_url}
        return render(request, template, own | context)

    def export(self, definition: dict[str, Any]) -> HttpResponse:
        """As a set-up file, which `loader-admin apply` reads too."""
        filename = f"{slugify(definition['name'], allow_unicode=True) or self.noun}.yaml"
        headers = {"Content-Disposition": content_disposition_header(True, filename)}
        text = write_yaml({self.setup_key: [definition]})
        return HttpResponse(text, "application/yaml; charset=utf-8", headers=headers)


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)
