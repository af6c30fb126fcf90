from contextlib import closing

import pytest

from tests.faults.site import Site


@pytest.fixture
def site(stocked):
    """Not started yet, so that a test can change its environment first."""
    with closing(Site(stocked)) as site:
        yield site
