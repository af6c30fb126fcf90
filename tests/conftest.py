import gc
import shutil
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.test import Client

from loader_admin.models import LoaderConfig
from tests.loading import BASE_SETUP, apply, configure
from tests.mock_service import MockService
from tests.openapi import check_django_reply, check_httpx_reply
from tests.servers import BROKER_URL, DATABASE_URL, new_database, own_broker
from tests.serving import CASE_CONFIG, Installation

pytest_plugins = ["tests.peers.fixtures"]
SLOW = (
    "tests/faults/",
    "tests/guards/",
    "tests/browser/test_accessibility.py",
    "tests/test_cases.py::test_case[row by row",
)


def pytest_itemcollected(item):
    if item.nodeid.startswith(SLOW):
        item.add_marker("slow")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Each worker starts with a share of the long tests of real processes, so that all end together, on short ones."""
    slow = [item for item in items if "migrated" in item.fixturenames]
    quick = [item for item in items if "migrated" not in item.fixturenames]
    items.clear()
    # The shares are cut as xdist's `worksteal` cuts them.
    for workers in range(getattr(config, "workerinput", {}).get("workercount", 1), 0, -1):
        slow_share = len(slow) // workers
        quick_share = (len(slow) + len(quick)) // workers - slow_share
        items += slow[:slow_share] + quick[:quick_share]
        del slow[:slow_share], quick[:quick_share]


def pytest_collection_finish():
    """As in the product's command: what is imported lives to the end, and loads make few cycles."""
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(autouse=True)
def replies_follow_openapi(monkeypatch):
    send = Client.request

    def checked(client, **request):
        response = send(client, **request)
        check_django_reply(response)
        return response

    monkeypatch.setattr(Client, "request", checked)
    monkeypatch.setattr(Installation, "reply_checks", [check_httpx_reply])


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


@pytest.fixture(scope="session")
def product_rows(django_db_setup, django_db_blocker):
    """What `products` adds to each table. Inserting that takes a tenth of the time of applying it."""
    models = list(apps.get_app_config("loader_admin").get_models())
    with django_db_blocker.unblock(), transaction.atomic():
        before = {model: list(model.objects.values()) for model in models}
        apply(**BASE_SETUP)
        configure()
        added = {model: [row for row in model.objects.values() if row not in before[model]] for model in models}
        transaction.set_rollback(True)
    return added


@pytest.fixture
def products(db, product_rows):
    """The schema of cases/setup.yaml, and a loader called "case" for it."""
    for model, rows in product_rows.items():
        model.objects.bulk_create(model(**row) for row in rows)
    return LoaderConfig.objects.get(name="case")


@pytest.fixture(params=[None, 1], ids=["whole", "row by row"])
def any_chunk_size(request, settings):
    if request.param:
        settings.LIMITS = replace(settings.LIMITS, chunk_rows=request.param)


@contextmanager
def installed(folder, copy_of=None):
    """On the servers that the environment names, if any."""
    with ExitStack() as stack:
        servers = {"CELERY_BROKER_URL": own_broker()} if BROKER_URL else {}
        if DATABASE_URL:
            servers["DATABASE_URL"] = stack.enter_context(new_database(copy_of and copy_of.environment["DATABASE_URL"]))
        elif copy_of:
            shutil.copytree(copy_of.data, folder / "data")
        installation = Installation(folder, **servers)
        yield installation
        installation.stop()


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """Only for copying, since migrating takes seconds."""
    with installed(tmp_path_factory.mktemp("migrated")) as template:
        template.run("dump")
        yield template


@pytest.fixture(scope="session")
def with_products(migrated, tmp_path_factory):
    """Only for copying. It has the definitions of `products`."""
    with installed(tmp_path_factory.mktemp("products"), migrated) as template:
        template.apply(**BASE_SETUP, loaderConfigs=[CASE_CONFIG])
        yield template


@pytest.fixture
def installation(migrated, tmp_path):
    """An empty one."""
    with installed(tmp_path, migrated) as installation:
        yield installation


@pytest.fixture
def stocked(with_products, tmp_path):
    """An installation with the definitions of `products`."""
    with installed(tmp_path, with_products) as installation:
        yield installation


@pytest.fixture
def service():
    service = MockService()
    yield service
    service.close()
