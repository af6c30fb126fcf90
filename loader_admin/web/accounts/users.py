"""The pages that list, add, change and delete users."""

from django import forms
from django.contrib import messages
from django.contrib.auth import password_validation, update_session_auth_hash
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import Group, User
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from loader_admin.infra.access import Role, granted_role, role_of
from loader_admin.infra.errors import Refused
from loader_admin.services.accounts.administrators import keeping_an_administrator
from loader_admin.web.common.tables import in_asked_order
from loader_admin.web.common.views import PageRequest, Routes, posted
from pipeline.core.names import quote

RIGHTS = {
    Role.VIEWER: "See everything but users and secrets, and download exports and reports.",
    Role.OPERATOR: "Also load files, approve and undo, correct products, save views, and edit adapters and lookups.",
    Role.ADMIN: "Also edit loaders, types, exports and notices, and manage users and tokens.",
}
_SORT_KEYS = {
    "name": lambda row: row[0].username.casefold(),
    "group": lambda row: row[1],
    "seen": lambda row: row[0].last_login,
}

urlpatterns = Routes(User)


def _password_field(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, required=False, strip=False, widget=widget)


class UserForm(forms.ModelForm):
    """A user with one group, in place of Django's single permissions."""

    group = forms.ChoiceField(choices={role.group: role.group for role in Role} | {"": "None"}, required=False)
    password1 = _password_field(
        "New password", "At least 8 characters. Without any password, only the user's tokens work."
    )
    password2 = _password_field("New password, again")
    without_password = forms.BooleanField(label="Remove the password", required=False)

    class Meta:
        model = User
        fields = ["username", "first_name", "last_name", "email", "is_active"]
        field_classes = {"username": UsernameField}
        labels = {"username": "User name", "is_active": "May sign in and use tokens"}
        help_texts = {"username": "Letters, digits and @ . + - _", "is_active": ""}

    def __init__(self, data: QueryDict | None, user: User) -> None:
        role = granted_role(user) if user.pk else Role.VIEWER
        super().__init__(data, instance=user, initial={"group": role.group if role else ""})
        if not user.pk or not user.has_usable_password():
            del self.fields["without_password"]

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        password = given.get("password1", "")
        namesakes = User.objects.filter(username__iexact=given.get("username", "")).exclude(pk=self.instance.pk)
        if "username" in self.changed_data and namesakes.exists():
            self.add_error("username", "There is already a user of that name.")
        if password != given.get("password2", ""):
            self.add_error("password2", "The two passwords differ.")
        elif password and given.get("without_password"):
            self.add_error("without_password", "Either give a new password, or remove it.")
        elif password:
            try:
                named = User(**{name: given.get(name, "") for name in ("username", "first_name", "last_name", "email")})
                password_validation.validate_password(password, named)
            except forms.ValidationError as error:
                self.add_error("password1", error)

    def store(self) -> User:
        """Raises `Refused` rather than remove the last administrator."""
        user, given = self.instance, self.cleaned_data
        if given["password1"]:
            user.set_password(given["password1"])
        elif given.get("without_password") or not user.pk:
            user.set_unusable_password()
        user.is_superuser &= given["group"] == Role.ADMIN.group
        with keeping_an_administrator():
            user.save()
            user.groups.set(Group.objects.filter(name=given["group"]))
        return user


@urlpatterns.form("", "user-list", Role.ADMIN)
def user_list(request: PageRequest) -> HttpResponse:
    users = [(user, granted_role(user)) for user in User.objects.prefetch_related("groups").order_by("username")]
    return render(
        request, "accounts/users.html", {"users": in_asked_order(request, users, _SORT_KEYS), "rights": RIGHTS}
    )


@urlpatterns.form("users/new/", "user-new", Role.ADMIN)
@urlpatterns.form("users/<int:pk>/", "user-edit", Role.ADMIN)
def user_edit(request: PageRequest, user: User | None = None) -> HttpResponse:
    name = user.username if user else ""
    form = UserForm(posted(request), user or User())
    if form.is_valid():
        try:
            saved = form.store()
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            if saved == request.user and saved.password != request.user.password:
                update_session_auth_hash(request, saved)
            messages.success(request, f"{quote(saved.username)} is saved.")
            return redirect("home" if saved == request.user and role_of(saved) != Role.ADMIN else "user-list")
    return render(request, "accounts/user.html", {"form": form, "account": user, "name": name, "rights": RIGHTS})


@urlpatterns.button("users/<int:pk>/delete/", "user-delete", Role.ADMIN)
def user_delete(request: PageRequest, user: User) -> HttpResponse:
    with keeping_an_administrator():
        User.objects.filter(pk=user.pk).delete()
    messages.success(request, f"{quote(user.username)} is deleted.")
    return redirect("user-list")
