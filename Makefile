PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test

run: .venv/.installed
	$(BIN)/bench run suites/robustness.yaml $(ARGS)

test: .venv/.installed-dev
	$(BIN)/tox $(ARGS)

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch .venv/.installed $@
