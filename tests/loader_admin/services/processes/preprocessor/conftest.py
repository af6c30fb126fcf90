import pytest

from tests.loading import configure


@pytest.fixture
def use(products, service):
    """Points the loader at `service`."""

    def use(config=None, **settings):
        preprocessor = {"endpoint": service.url, **settings}
        return configure(preprocessor=preprocessor, propertiesToRemove=["sku"], **config or {})

    return use
