"""The pages that list, make and revoke API tokens."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from loader_admin.models import ApiToken
from loader_admin.services.accounts.tokens import make_token
from loader_admin.web.accounts.site import ForAdmins


class TokenForm(forms.ModelForm):
    """A token to be made."""

    class Meta:
        model = ApiToken
        fields = ["user", "name", "expiry"]
        help_texts = {"expiry": "Without one, it works until it is deleted."}

    def clean_expiry(self) -> datetime | None:
        expiry = self.cleaned_data["expiry"]
        if expiry and expiry <= timezone.now():
            raise forms.ValidationError("Give a time in the future, or none.")
        return expiry

    def clean(self) -> None:
        user = self.cleaned_data.get("user")
        if user and not user.is_active:
            self.add_error("user", "This user is deactivated, so a token would not work.")
        # Also keeps a reload of the page that shows a token from making another.
        if ApiToken.objects.filter(user=user, name=self.cleaned_data.get("name")).exists():
            self.add_error("name", "This user has a token of that name, and a token is shown only once.")


class TokenAdmin(ForAdmins):
    """API tokens. One cannot be changed, and deleting it revokes it."""

    form = TokenForm
    add_form_template = "accounts/token_form.html"
    list_display = ["name", "user", "begins_with", "created", "last_used", "expiry", "works"]
    ordering = ["-created"]
    search_fields = ["name", "user__username", "token_key"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def begins_with(self, token: ApiToken) -> str:
        return f"{token.token_key[:6]}…"

    @admin.display(boolean=True)
    def works(self, token: ApiToken) -> bool:
        return token.user.is_active and not token.has_expired

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> ApiToken:
        form.save(commit=False)
        token, text = make_token(**form.cleaned_data)
        token.text = text
        return token

    def response_add(self, request: HttpRequest, obj: ApiToken, post_url_continue: str | None = None) -> HttpResponse:
        """Show the token in the answer itself, since a message would be kept in a cookie."""
        context = self.admin_site.each_context(request) | {"title": f"API token {obj}", "text": obj.text}
        return TemplateResponse(request, "accounts/token.html", context)
