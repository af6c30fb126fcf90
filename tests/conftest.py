import shutil
from dataclasses import replace

import pytest
from django.contrib.auth.models import Group, User

from tests.loading import BASE_SETUP, apply, configure
from tests.mock_service import MockService
from tests.serving import Installation


def member_of(group):
    """A user named after the group, whose password is "password"."""
    user = User.objects.create_user(group.lower(), password="password")
    user.groups.add(Group.objects.get_or_create(name=group)[0])
    return user


@pytest.fixture
def viewer(db):
    return member_of("Viewer")


@pytest.fixture
def operator(db):
    return member_of("Operator")


@pytest.fixture
def admin(db):
    return member_of("Admin")


@pytest.fixture
def products(db):
    """The schema of cases/setup.yaml, and a loader called "case" for it."""
    apply(**BASE_SETUP)
    return configure()


@pytest.fixture(params=[None, 1], ids=["whole", "row by row"])
def any_chunk_size(request, settings):
    if request.param:
        settings.LIMITS = replace(settings.LIMITS, chunk_rows=request.param)


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    template = Installation(tmp_path_factory.mktemp("template"))
    template.run("dump")
    return template.folder / "data"


@pytest.fixture
def installation(tmp_path, migrated_folder):
    """An empty one. It is copied, since migrating takes seconds."""
    shutil.copytree(migrated_folder, tmp_path / "data")
    installation = Installation(tmp_path)
    yield installation
    installation.stop()


@pytest.fixture
def service():
    service = MockService()
    yield service
    service.close()
