import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from loader_admin.infra.access import Role, role_of
from tests.loader_admin.definitions import SHOP

pytestmark = pytest.mark.django_db


def test_dump_prints_what_was_applied(tmp_path, capsys):
    (tmp_path / "setup.yaml").write_text(SHOP, encoding="utf-8")
    call_command("apply", tmp_path / "setup.yaml")
    capsys.readouterr()
    call_command("dump")
    printed = capsys.readouterr().out
    assert printed.startswith("optionSets:\n- slug: material\n")
    assert "origin: 'NO'" in printed


def test_apply_explains_a_missing_or_bad_file(tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        call_command("apply", tmp_path / "setup.yaml")
    (tmp_path / "setup.yaml").write_text("project: []")
    with pytest.raises(CommandError, match=r'nothing has changed\.\n.*Did you mean "projects"'):
        call_command("apply", tmp_path / "setup.yaml")


def test_token_makes_the_user_and_prints_only_the_token(capsys, client):
    call_command("token", "robot", "--group", "Admin")
    call_command("token", "robot", "--group", "viewer")
    call_command("token", "robot")
    (token,) = set(capsys.readouterr().out.splitlines())
    user = User.objects.get(username="robot")
    assert role_of(user) == Role.VIEWER
    assert not user.has_usable_password()
    assert client.get("/api/v1/projects/", headers={"Authorization": f"Token {token}"}).status_code == 200


@pytest.mark.parametrize(
    ("arguments", "words"), [(["nobody"], "--group"), (["a b", "--group", "Admin"], "valid username")]
)
def test_token_refuses(arguments, words):
    with pytest.raises(CommandError, match=words):
        call_command("token", *arguments)
    assert not User.objects.exists()
