"""Django's own admin site. The Admin role opens it, not `is_staff`."""

from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.decorators import method_decorator

from loader_admin.infra.access import SAFE_METHODS, Role, has_role, require_role
from loader_admin.infra.errors import Refused
from loader_admin.services.accounts.administrators import keeping_an_administrator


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

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """Every view of the site passes through here, so no form or action can remove the last administrator."""

        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            if request.method in SAFE_METHODS:
                return view(request, *args, **kwargs)
            try:
                with keeping_an_administrator():
                    return view(request, *args, **kwargs)
            except Refused as refusal:
                list(messages.get_messages(request))  # drops the view's report of its success
                messages.error(request, str(refusal))
                return redirect(request.get_full_path())

        return super().admin_view(guarded, cacheable)


class ForAdmins(admin.ModelAdmin):
    """Lets the Admin role decide, in place of Django's permissions per model."""

    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request.user, Role.ADMIN)

    has_view_permission = has_add_permission = has_change_permission = has_delete_permission = has_module_permission
