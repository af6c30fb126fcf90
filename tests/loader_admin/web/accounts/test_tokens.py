import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core import serializers
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from loader_admin.infra.access import Role, role_of
from loader_admin.models import ApiToken
from loader_admin.services.accounts.tokens import make_token

pytestmark = pytest.mark.django_db
PAGES = "/admin/tokens/"


def ask(token):
    return Client().get("/api/v1/projects/", headers={"Authorization": f"Token {token}"})


def test_the_command_makes_the_user_and_a_new_token_each_time(capsys):
    call_command("token", "robot", "--group", "Operator")
    call_command("token", "robot", "--group", "viewer", "--name", "Shop", "--days", "2")
    first, second = capsys.readouterr().out.splitlines()
    user = User.objects.get(username="robot")
    assert (role_of(user), user.has_usable_password()) == (Role.VIEWER, False)
    assert first != second
    assert ask(first).status_code == ask(second).status_code == 200
    expiring = ApiToken.objects.get(expiry__isnull=False)
    assert (expiring.name, round((expiring.expiry - expiring.created) / timedelta(hours=1))) == ("Shop", 48)
    stored = serializers.serialize("json", ApiToken.objects.all())
    assert first not in stored and second not in stored


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nobody"], "--group"),
        (["a b", "--group", "Admin"], "valid username"),
        (["robot", "--group", "Admin", "--name", "n" * 101], "at most 100"),
        (["robot", "--group", "Admin", "--days", "0"], "from 1"),
    ],
)
def test_the_command_refuses(arguments, words):
    with pytest.raises(CommandError, match=words):
        call_command("token", *arguments)
    assert not User.objects.exists()


def test_a_use_is_recorded_at_most_once_a_minute(viewer):
    token, text = make_token(viewer, "Shop")
    assert token.last_used is None
    ask(text)
    first = ApiToken.objects.get().last_used
    ask(text)
    assert ApiToken.objects.get().last_used == first
    ApiToken.objects.update(last_used=first - timedelta(minutes=2))
    ask(text)
    assert ApiToken.objects.get().last_used > first


def test_an_expired_token_says_so_and_stays_listed(viewer):
    _, expired = make_token(viewer, "Old", timezone.now() - timedelta(seconds=1))
    _, current = make_token(viewer, "New", timezone.now() + timedelta(hours=1))
    assert (ask(expired).status_code, ask(expired).json()) == (401, {"detail": "This token has expired."})
    assert ask(current).status_code == 200
    assert ApiToken.objects.get(name="Old").last_used is None


def test_nothing_but_the_whole_token_of_an_active_user_works(viewer):
    token, text = make_token(viewer, "Shop")
    for wrong in (token.digest, token.token_key, text[:-1], "", "a b", "\xff", "a\0b"):
        assert ask(wrong).status_code == 401
    User.objects.update(is_active=False)
    assert ask(text).status_code == 401


def test_an_admin_sees_a_token_once_and_revokes_it(client, admin, viewer):
    client.force_login(admin)
    form = {"user": viewer.pk, "name": "Shop"}
    made = client.post(f"{PAGES}new/", form)
    text = re.search(r'aria-label="Token" value="(\w+)"', made.text)[1]
    assert "no-store" in made["Cache-Control"]
    assert "messages" not in made.cookies
    assert ask(text).status_code == 200

    again = client.post(f"{PAGES}new/", form)
    token = ApiToken.objects.get()
    for page in (again, client.get(PAGES)):
        assert ("Shop" in page.text, text in page.text) == (True, False)
    client.post(f"{PAGES}revoke/", {"token": token.pk})
    assert ask(text).status_code == 401


def test_the_form_makes_no_token_that_would_not_work(client, admin, viewer):
    client.force_login(admin)
    User.objects.filter(pk=viewer.pk).update(is_active=False)
    form = {"user": viewer.pk, "name": "Shop", "days": "0"}
    assert set(client.post(f"{PAGES}new/", form).context["form"].errors) == {"user", "days"}
    assert not ApiToken.objects.exists()
