import re

import pytest
import yaml

from tests.loading import apply, issues, load
from tests.test_docs import DOCS

EXAMPLES = re.findall(r"```yaml\n([^`]*)```\s+```csv\n(.*?)```", (DOCS / "reference/loaders.md").read_text(), re.S)


@pytest.mark.parametrize(("setup", "file"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_examples_load_without_a_warning(db, setup, file):
    setup = yaml.safe_load(setup)
    apply(**setup)
    process = load(file, setup["loaderConfigs"][0]["name"])
    assert (process.status, issues(process)) == ("COMPLETED", [])
