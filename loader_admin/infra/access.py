"""Who may do what. Pages and the API ask the same questions here."""

from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
View = Callable[..., HttpResponseBase]


class Role(IntEnum):
    """What a user may do. Each role has the rights of those below it."""

    VIEWER = 1
    OPERATOR = 2
    ADMIN = 3

    @property
    def group(self) -> str:
        return self.name.title()


def role_of(user: User | AnonymousUser) -> Role | None:
    return granted_role(user) if user.is_active else None


def granted_role(user: User | AnonymousUser) -> Role | None:
    """The highest role that the user's groups give, whether the user is active or not."""
    if user.is_superuser:
        return Role.ADMIN
    groups = {group.name for group in user.groups.all()}
    return max((role for role in Role if role.group in groups), default=None)


def has_role(user: User | AnonymousUser, needed: Role) -> bool:
    return (role_of(user) or 0) >= needed


def refusal(needed: Role) -> str:
    return f"This needs the rights of the {needed.group} group. An administrator can add you to it."


def require_role(user: User | AnonymousUser, needed: Role) -> None:
    if not has_role(user, needed):
        raise PermissionDenied(refusal(needed))


def requires(read: Role = Role.VIEWER, write: Role | None = None) -> Callable[[View], View]:
    """Guard a view: safe methods need the role `read`, and others `write`. Without `write` they are refused."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            needed = read if request.method in SAFE_METHODS else write
            if needed is None:
                return HttpResponseNotAllowed(SAFE_METHODS)
            require_role(request.user, needed)
            return view(request, *args, **kwargs)

        return guarded

    return decorate


class HasRole:
    """`requires` for the REST framework. Every role may read, and the view's `write_role`, or else Admin, may write."""

    def has_permission(self, request: HttpRequest, view: object) -> bool:
        needed = Role.VIEWER if request.method in SAFE_METHODS else getattr(view, "write_role", Role.ADMIN)
        self.message = refusal(needed)
        return has_role(request.user, needed)

    def has_object_permission(self, request: HttpRequest, view: object, instance: object) -> bool:
        return True


def rights(request: HttpRequest) -> dict[str, bool]:
    """The context processor that lets templates hide what the user cannot do."""
    role = role_of(getattr(request, "user", AnonymousUser())) or 0
    return {"can_operate": role >= Role.OPERATOR, "can_administer": role >= Role.ADMIN}
