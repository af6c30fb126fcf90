import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import AnonymousUser, Group, User
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from loader_admin.infra.access import Role, requires, rights, role_of

pytestmark = pytest.mark.django_db


def call(view, request, user):
    request.user = user
    return view(request)


def test_roles(viewer, operator):
    operator.groups.add(Group.objects.get(name="Viewer"))
    users = [AnonymousUser(), User.objects.create(username="a"), viewer, operator, User.objects.create_superuser("b")]
    assert [role_of(user) for user in users] == [None, None, Role.VIEWER, Role.OPERATOR, Role.ADMIN]


def test_reading_and_writing_need_their_own_roles(rf, viewer, operator):
    view = requires(write=Role.OPERATOR)(lambda request: HttpResponse())
    assert call(view, rf.get("/"), viewer).status_code == call(view, rf.post("/"), operator).status_code == 200
    with pytest.raises(PermissionDenied, match="Operator"):
        call(view, rf.post("/"), viewer)
    with pytest.raises(PermissionDenied, match="Viewer"):
        call(view, rf.get("/"), User.objects.create(username="groupless"))


def test_a_view_without_a_write_role_only_reads(rf, admin):
    assert call(requires()(lambda request: HttpResponse()), rf.post("/"), admin).status_code == 405


def test_templates_learn_the_rights(rf, operator):
    assert call(rights, rf.get("/"), operator) == {"can_operate": True, "can_administer": False}


def test_health_needs_no_sign_in(client):
    assert client.get("/health/").json() == {"status": "ok"}


def test_failed_logins_lock_only_that_account(client, viewer, operator):
    def sign_in(user, password):
        return client.post("/login/", {"username": user.username, "password": password}).status_code

    assert [sign_in(viewer, "wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert sign_in(viewer, "password") == 429
    assert sign_in(operator, "password") == 302


@pytest.mark.parametrize("page", ["", "users/new/", "tokens/", "tokens/new/"])
def test_the_accounts_pages_are_for_admins(client, operator, admin, page):
    assert client.get(f"/admin/{page}", follow=True).request["PATH_INFO"] == "/login/"
    client.force_login(operator)
    assert client.get(f"/admin/{page}").status_code == 403
    client.force_login(admin)
    assert client.get(f"/admin/{page}").status_code == 200


def test_an_admin_adds_a_user_gives_a_token_and_deletes_both(client, admin):
    client.force_login(admin)
    form = {"username": "kim", "group": "Operator", "is_active": "on"}
    assert "too short" in client.post("/admin/users/new/", {**form, "password1": "1234", "password2": "1234"}).text
    client.post("/admin/users/new/", {**form, "password1": "tall green oak", "password2": "tall green oak"})
    kim = User.objects.get(username="kim")
    assert (role_of(kim), kim.check_password("tall green oak")) == (Role.OPERATOR, True)
    assert "already a user" in client.post("/admin/users/new/", form | {"username": "KIM"}).text
    client.post("/admin/tokens/new/", {"user": kim.pk, "name": "Shop"})
    assert kim.auth_token_set.get().name == "Shop"
    LogEntry.objects.create(user=kim, action_flag=1)
    client.post(f"/admin/users/{kim.pk}/delete/")
    assert list(User.objects.all()) == [admin]
