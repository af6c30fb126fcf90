import pytest


@pytest.fixture(autouse=True)
def signed_in(client, admin):
    client.force_login(admin)
