PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint lock

demo: .venv/installed
	$(BIN)/triagist demo $(ARGS)

test: .venv/installed
	$(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate -o requirements-dev.lock

.venv/installed: pyproject.toml requirements-dev.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements-dev.lock --editable '.[dev]'
	touch $@
