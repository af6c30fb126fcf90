"""The pages under /admin/, for users, groups and tokens only."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest

from loader_admin.models import ApiToken
from loader_admin.services.accounts.administrators import keeping_an_administrator
from loader_admin.web.accounts.site import AccountsSite, ForAdmins
from loader_admin.web.accounts.tokens import TokenAdmin

site = AccountsSite()
site.register(ApiToken, TokenAdmin)


class UserPasswordForm(AdminPasswordChangeForm):
    """Refuses to switch off the last administrator's password before the view has renewed their session."""

    def save(self, commit: bool = True) -> Any:
        with keeping_an_administrator():
            return super().save(commit)


@admin.register(User, site=site)
class UserAdmin(ForAdmins, auth_admin.UserAdmin):
    """Users, with their groups in place of single permissions."""

    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Rights", {"fields": ["is_active", "groups", "is_superuser"]}),
    ]
    add_fieldsets = [*auth_admin.UserAdmin.add_fieldsets, ("Rights", {"fields": ["groups"]})]
    change_password_form = UserPasswordForm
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
