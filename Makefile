PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint install pins

run: install
	$(BIN)/loader-admin serve --demo

test: install
	$(BIN)/pytest -n 2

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
