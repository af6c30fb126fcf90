"""What views ask of a request."""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, QueryDict


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to, if the request is a POST."""
    return request.POST if request.method == "POST" else None


def user_of(request: HttpRequest) -> User:
    """The user of a view that `requires` a role, and who is therefore signed in."""
    return cast(User, request.user)
