PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

# A copy of the course, so that synthetic students never enter the real gradebook.
demo: .venv/.staff
	rm -rf demo
	PYTHONPATH=tests $(BIN)/python -m support.demo demo

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -n auto --dist loadfile

.venv/.%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
