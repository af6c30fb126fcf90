import shutil
from contextlib import ExitStack
from dataclasses import replace

import pytest
from django.contrib.auth.models import Group, User

from tests.loading import BASE_SETUP, apply, configure
from tests.mock_service import MockService
from tests.servers import BROKER_URL, DATABASE_URL, new_database, own_broker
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


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    with new_database() as url:
        Installation(tmp_path_factory.mktemp("template"), DATABASE_URL=url).run("dump")
        yield url


@pytest.fixture
def installation(request, tmp_path):
    """An empty one, on the servers that the environment names, if any. It is copied, since migrating takes seconds."""
    with ExitStack() as stack:
        servers = {"CELERY_BROKER_URL": own_broker()} if BROKER_URL else {}
        if DATABASE_URL:
            servers["DATABASE_URL"] = stack.enter_context(new_database(request.getfixturevalue("migrated_database")))
        else:
            shutil.copytree(request.getfixturevalue("migrated_folder"), tmp_path / "data")
        installation = Installation(tmp_path, **servers)
        yield installation
        installation.stop()


@pytest.fixture
def service():
    service = MockService()
    yield service
    service.close()
