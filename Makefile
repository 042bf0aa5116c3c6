PYTHON ?= python3
BIN := .venv/bin
# Where .ci/tools puts veraPDF, geckodriver and axe-core.
export PATH := $(PATH):$(CURDIR)/.tools/verapdf/bin:$(CURDIR)/.tools/geckodriver/bin
export AXE_CORE ?= $(CURDIR)/.tools/node_modules/axe-core/axe.min.js

.PHONY: report test lint benchmark approve reference schema pango

report: .venv/installed pango
	$(BIN)/reportgen build

test: .venv/installed-dev pango
	$(BIN)/reportgen check tests/lab-reference.json data/reportgen.toml
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: .venv/installed-dev
	.ci/tools benchmark
	$(BIN)/pip install -q catboost
	micromamba run -p $(CURDIR)/.tools/quarto $(CURDIR)/$(BIN)/python benchmarks/run.py $(SUITES) $(OPTIONS)

approve: .venv/installed-dev
	APPROVE=1 $(BIN)/pytest -q -k approved

reference: .venv/installed
	$(BIN)/reportgen check tests/lab-reference.json data/reportgen.toml --update

schema: .venv/installed
	$(BIN)/python docs/make_schema.py

# If it cannot be installed here, the build says how to install it.
pango: .venv/installed
	@$(BIN)/python -c "import weasyprint" >/dev/null 2>&1 || [ "$$(id -u)" != 0 ] || ! command -v apt-get >/dev/null || \
	  { apt-get update -q && apt-get install -qy --no-install-recommends \
	    libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0; } || true

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
