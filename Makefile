PYTHON ?= python3
BIN := .venv/bin
CLUSTER_TESTS := tests/faults tests/guards/test_pages.py tests/loader_admin tests/test_cases.py
# One more than two cores, since many tests spend their time waiting for a server.
WORKERS ?= 3
# The tests start hundreds of processes, each of which would otherwise compile the code again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-cluster lint bench install pins

run: install
	$(BIN)/loader-admin serve --demo

test: install
	$(BIN)/pytest -n $(WORKERS) -m 'not slow'

# Kills and outages, hostile input, accessibility, and every case again a row at a time.
test-slow: install
	$(BIN)/pytest -n $(WORKERS) -m slow

# The database and task tests again, on a PostgreSQL and a Redis that it starts on loopback.
test-cluster: install
	$(BIN)/python -m tests.servers $(BIN)/pytest -n $(WORKERS) $(CLUSTER_TESTS) --ignore tests/faults/test_outages.py

# On SQLite, and then on a PostgreSQL and a Redis that it starts. `ONLY="peers disk"` runs some of them.
bench: install
	$(BIN)/python -m benchmarks $(ONLY)
	$(BIN)/python -m tests.servers --durable $(BIN)/python -m benchmarks $(ONLY)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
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
