ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

# Ray has no wheels for a later Python.
CHECK_VERSION := import sys; sys.exit(0 if (3, 11) <= sys.version_info[:2] <= (3, 14) else \
	'capsbench needs Python 3.11 to 3.14, but this is %d.%d. ' % sys.version_info[:2] + \
	'Name another one, as in: make run PYTHON=python3.12')
TOUCH := $(PYTHON) -c "import pathlib, sys; [pathlib.Path(name).touch() for name in sys.argv[1:]]"

# The reference runs, in the order of the index.
SUITES := robustness faces routing parse-tree overlap pose augmentation affine scale variants \
	photographs viewpoint attacks paper-capsnet
runs = $(foreach suite,$(SUITES),$(1)/$(suite)/*/) --out $(1) --about $(1)/finding.txt

.PHONY: run test site reference

run: .venv/.installed
	"$(BIN)/bench" run suites/robustness.yaml $(ARGS)

test: .venv/.installed-dev
	"$(BIN)/tox" $(ARGS)

# The reference results as HTML, with PDFs and LaTeX. Open site/index.html.
site: .venv/.installed
	rm -rf site
	cp -R results/reference site
	"$(BIN)/bench" report $(call runs,site)
	cp site/scoreboard.html site/index.html

# The Markdown and the figures that are committed, and the README's results.
reference: .venv/.installed
	"$(BIN)/python" results/front_page.py
	"$(BIN)/bench" report $(call runs,results/reference) --markdown-only

.venv/.installed: pyproject.toml
	@$(PYTHON) -c "$(CHECK_VERSION)"
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --editable .
	@$(TOUCH) $@

.venv/.installed-dev: pyproject.toml
	@$(PYTHON) -c "$(CHECK_VERSION)"
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --editable ".[dev]"
	@$(TOUCH) .venv/.installed $@
