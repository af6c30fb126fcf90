import getpass
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

from loader_admin.infra.access import Role, role_of
from loader_admin.services.accounts.administrators import create_first_administrator

USERS = "/admin/users/"
PASSWORD = "tall green oak"


def edit(user, **fields):
    form = {"username": user.username, "is_active": True, "group": role_of(user).group}
    return f"{USERS}{user.pk}/", form | fields


REMOVALS = {
    "deactivating": lambda user: edit(user, is_active=False),
    "demoting": lambda user: edit(user, group="Operator"),
    "deleting": lambda user: (f"{USERS}{user.pk}/delete/", {}),
    "ending the password": lambda user: edit(user, without_password="on"),
}


def can_administer(user):
    found = User.objects.filter(pk=user.pk).first()
    return bool(found) and role_of(found) == Role.ADMIN and found.has_usable_password()


@pytest.fixture(params=["in the group", "a superuser"])
def last(request, client, db):
    is_superuser = request.param == "a superuser"
    user = User.objects.create_superuser("root", password="x") if is_superuser else request.getfixturevalue("admin")
    client.force_login(user)
    return user


@pytest.mark.parametrize("way", REMOVALS)
def test_the_last_admin_stays(client, last, way):
    User.objects.create_superuser("left", password="x", is_active=False)
    call_command("token", "robot", "--group", "Admin")
    page = client.post(*REMOVALS[way](last), follow=True)
    assert "That would leave no" in page.text
    assert can_administer(last)


@pytest.mark.parametrize("way", REMOVALS)
def test_an_admin_who_is_not_the_last_can_go(client, last, way):
    User.objects.create_superuser("other", password="x")
    client.post(*REMOVALS[way](last))
    assert not can_administer(last)


def test_the_token_command_keeps_the_last_admin(admin):
    with pytest.raises(CommandError, match="no active admin"):
        call_command("token", "admin", "--group", "Viewer")
    assert can_administer(admin)
    assert not admin.auth_token_set.exists()


def test_serve_makes_an_admin_where_all_are_deactivated(admin):
    assert create_first_administrator() is None
    User.objects.update(is_active=False)
    name, password = create_first_administrator()
    assert Client().post("/login/", {"username": name, "password": password}).status_code == 302


@pytest.mark.slow
def test_of_two_admins_who_deactivate_themselves_at_once_one_stays(installation):
    installation.serve("--workers", "0")
    installation.sql(
        "INSERT INTO auth_user (username, password, is_superuser, is_active, is_staff, first_name, last_name, email,"
        " date_joined) SELECT 'other', password, true, true, false, '', '', '', date_joined FROM auth_user"
    )
    users = installation.sql("SELECT id, username FROM auth_user")
    consoles = {name: installation.sign_in(name) for _, name in users}
    together = Barrier(len(users))

    def deactivate(user):
        number, name = user
        together.wait()
        return consoles[name].post(f"{USERS}{number}/", data={"username": name, "group": "Admin"})

    for _ in range(10):
        installation.sql("UPDATE auth_user SET is_active = true")
        with ThreadPoolExecutor() as pool:
            assert sorted(answer.status_code for answer in pool.map(deactivate, users)) == [200, 302]
        assert installation.sql("SELECT count(*) FROM auth_user WHERE is_active") == [(1,)]


def sign_in(user, password):
    return Client().post("/login/", {"username": user.username, "password": password}).status_code


@pytest.mark.parametrize("way", ["by an admin", "by the command", "by the user"])
def test_a_new_password_ends_that_users_lockout(client, admin, viewer, operator, monkeypatch, way):
    for user in (viewer, operator):
        assert [sign_in(user, "wrong") for _ in range(5)][-1] == 429
    client.force_login(viewer if way == "by the user" else admin)
    client.post(*edit(viewer, first_name="Kim"))
    assert sign_in(viewer, "password") == 429
    if way == "by an admin":
        client.post(*edit(viewer, password1=PASSWORD, password2=PASSWORD))
    elif way == "by the command":
        monkeypatch.setattr(getpass, "getpass", lambda prompt: PASSWORD)
        call_command("changepassword", viewer.username)
    else:
        client.post("/password/", {"old_password": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})
    assert (sign_in(viewer, PASSWORD), sign_in(operator, "password")) == (302, 429)
