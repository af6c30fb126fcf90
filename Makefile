PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2
# Of the views, those with queries of their own. guards/test_pages.py opens all the others.
DATABASE_AND_TASK_TESTS := tests/faults tests/guards/test_pages.py tests/test_cases.py \
	$(addprefix tests/loader_admin/,api management services preprocessor/test_async.py preprocessor/test_served.py) \
	$(patsubst %,tests/loader_admin/views/test_%.py,catalog home processes projects review)

.PHONY: run test test-cluster lint install pins

run: install
	$(BIN)/loader-admin serve --demo

test: install
	$(PYTEST)

# The database and task tests again, on a PostgreSQL and a Redis that it starts on loopback.
test-cluster: install
	$(BIN)/python -m tests.servers $(PYTEST) -m 'not once' $(DATABASE_AND_TASK_TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev,cluster]'
	touch $@

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile --quiet --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt
