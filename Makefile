PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint faults

demo: .venv/installed
	$(BIN)/topicloom demo $(DEMO_OPTIONS)

test: .venv/installed-test
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The fault suite at full length: the daemon is killed 100 times.
faults: .venv/installed-test
	TOPICLOOM_TEST_KILLS=100 $(BIN)/pytest -s tests/operations/test_faults.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
