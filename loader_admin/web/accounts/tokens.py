"""The pages that list, make and revoke API tokens."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from loader_admin.infra.access import Role
from loader_admin.models import ApiToken
from loader_admin.services.accounts.tokens import make_token
from loader_admin.web.common.views import PageRequest, Routes, posted

urlpatterns = Routes()


class TokenForm(forms.Form):
    """A token to be made."""

    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        empty_label="Choose…",
        help_text="The token has this user's rights.",
    )
    name = forms.CharField(max_length=100, help_text="What it is for, such as the program that uses it.")
    days = forms.IntegerField(
        label="Days until it expires",
        required=False,
        min_value=1,
        max_value=36_500,
        help_text="Without a number, it works until it is revoked.",
    )

    def clean(self) -> None:
        # Also keeps a reload of the page that shows a token from making another.
        if ApiToken.objects.filter(user=self.cleaned_data.get("user"), name=self.cleaned_data.get("name")).exists():
            self.add_error("name", "This user has a token of that name, and a token is shown only once.")


@urlpatterns.form("", "token-list", Role.ADMIN)
def token_list(request: PageRequest) -> HttpResponse:
    return render(
        request, "accounts/tokens.html", {"tokens": ApiToken.objects.select_related("user").order_by("-created")}
    )


@urlpatterns.form("new/", "token-new", Role.ADMIN)
@never_cache
def token_new(request: PageRequest) -> HttpResponse:
    form = TokenForm(posted(request))
    if not form.is_valid():
        return render(request, "accounts/token_form.html", {"form": form})
    given = form.cleaned_data
    token, text = make_token(given["user"], given["name"], given["days"] and timezone.now() + timedelta(given["days"]))
    # In the answer itself, since a message would be kept in a cookie.
    return render(request, "accounts/token.html", {"token": token, "text": text})


@urlpatterns.button("revoke/", "token-revoke", Role.ADMIN)
def token_revoke(request: PageRequest) -> HttpResponse:
    revoked, _ = ApiToken.objects.filter(pk=request.POST.get("token", "").replace("\0", "")).delete()
    messages.success(request, "The token is revoked." if revoked else "That token was revoked already.")
    return redirect("token-list")
