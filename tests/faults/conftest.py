from contextlib import closing

import pytest

from tests.faults.site import Site


@pytest.fixture
def site(installation):
    """Not started yet, so that a test can change its environment first."""
    with closing(Site(installation)) as site:
        yield site
