import re

import pytest
from django.conf import settings
from django.test import Client
from django.views.defaults import server_error
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.web.common.tags import NAVIGATION

pytestmark = pytest.mark.django_db


def test_the_sprite_has_every_icon_that_is_named():
    templates = "".join(path.read_text("utf-8") for path in (settings.ASSETS_DIR / "templates").rglob("*.html"))
    named = {*re.findall(r"""\bicon[ =]["']([\w-]+)["']""", templates), *(section.icon for section in NAVIGATION)}
    sprite = (settings.ASSETS_DIR / "static/vendor/tabler-icons/sprite.svg").read_text("utf-8")
    assert {"moon", "trash"} <= named
    assert named - set(re.findall(r'<symbol id="([\w-]+)"', sprite)) == set()


def test_signing_in_leads_to_the_page_that_was_asked_for(client, viewer):
    url = client.get("/types/").url
    assertContains(client.post(url, {"username": "viewer", "password": "wrong"}), "correct username and password")
    assert client.post(url, {"username": "viewer", "password": "password"}).url == "/types/"


def test_a_locked_account_is_told_so(client, viewer):
    pages = [client.post("/login/", {"username": "viewer", "password": "wrong"}) for _ in range(5)]
    assertContains(pages[-1], "Try again in 15 minutes", status_code=429)


def test_signing_out_needs_a_post(client, viewer):
    client.force_login(viewer)
    assert client.get("/logout/").status_code == 405
    assert client.post("/logout/").url == "/login/"
    assert client.get("/types/").status_code == 302


def test_changing_a_password_keeps_the_user_signed_in(client, viewer):
    client.force_login(viewer)
    data = {"new_password1": "tall green oak", "new_password2": "tall green oak"}
    assertContains(client.post("/password/", {**data, "old_password": "wrong"}), "entered incorrectly")
    client.post("/password/", {**data, "old_password": "password"})
    assertContains(client.get("/types/"), "Your password is changed.")
    assert Client().post("/login/", {"username": "viewer", "password": "tall green oak"}).status_code == 302


def test_the_top_bar_marks_the_section_and_offers_users_to_admins(client, viewer, admin):
    client.force_login(admin)
    page = client.get("/types/new/")
    assertContains(page, '<a href="/types/" aria-current="page">')
    assertContains(client.get("/types/"), 'href="/admin/"')
    client.force_login(viewer)
    assertNotContains(client.get("/types/"), "/admin/")


def test_error_pages_say_what_happened(client, rf, viewer):
    client.force_login(viewer)
    assertContains(client.get("/nowhere/"), "nothing at this address", status_code=404)
    assertContains(client.get("/types/new/"), "rights of the Admin group", status_code=403)
    assertContains(client.get("/types/", headers={"host": "bad host"}), "could not be read", status_code=400)
    assertContains(Client(enforce_csrf_checks=True).post("/login/"), "form has expired", status_code=403)
    assertContains(server_error(rf.get("/")), "went wrong on the server", status_code=500)


def test_a_user_without_a_group_can_sign_out(client, viewer):
    viewer.groups.clear()
    client.force_login(viewer)
    assertContains(client.get("/types/"), 'action="/logout/"', status_code=403)
