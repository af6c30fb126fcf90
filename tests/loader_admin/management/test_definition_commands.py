import pytest
from django.core.management import CommandError, call_command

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
