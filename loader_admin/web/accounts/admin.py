"""Django's own admin, for users, groups and tokens only. The Admin role opens it, not `is_staff`."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import Group, User
from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from rest_framework.authtoken import admin as token_admin
from rest_framework.authtoken.models import TokenProxy

from loader_admin.infra.access import Role, has_role, require_role


class AccountsSite(admin.AdminSite):
    """The site under /admin/."""

    site_header = site_title = "Loader Admin"
    index_title = "Users and tokens"

    def has_permission(self, request: HttpRequest) -> bool:
        if request.user.is_authenticated:
            require_role(request.user, Role.ADMIN)
        return request.user.is_authenticated

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Send the user to the console's login page, which is the only one."""
        if self.has_permission(request):
            return redirect("admin:index")
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))


site = AccountsSite()


class ForAdmins(admin.ModelAdmin):
    """Lets the Admin role decide, in place of Django's permissions per model."""

    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request.user, Role.ADMIN)

    has_view_permission = has_add_permission = has_change_permission = has_delete_permission = has_module_permission


@admin.register(User, site=site)
class UserAdmin(ForAdmins, auth_admin.UserAdmin):
    """Users, with their groups in place of single permissions."""

    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Rights", {"fields": ["is_active", "groups", "is_superuser"]}),
    ]
    add_fieldsets = [*auth_admin.UserAdmin.add_fieldsets, ("Rights", {"fields": ["groups"]})]
    list_display = ["username", "email", "group_names", "is_superuser", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    @admin.display(description="Groups")
    def group_names(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all())


@admin.register(Group, site=site)
class GroupAdmin(ForAdmins):
    """The groups and their members. Read-only, because rights follow the groups' names."""

    fields = ["name", "members"]
    list_display = ["name", "members"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def members(self, group: Group) -> str:
        return ", ".join(user.username for user in group.user_set.all())


@admin.register(TokenProxy, site=site)
class TokenAdmin(ForAdmins, token_admin.TokenAdmin):
    """API tokens."""
