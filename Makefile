PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test test-quick test-services lint chaos bench upgrade-fixtures

demo: .venv/installed
	@exec $(BIN)/python manage.py demo $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

test-quick: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile --quick

test-services: .venv/installed-dev
	$(BIN)/pytest tests/services --real-services -v

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

chaos: .venv/installed-dev
	$(BIN)/python -m tests.chaos

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks

# In a copy of the released commit, with that commit's own dependencies.
upgrade-fixtures:
	tree=$$(mktemp -d) && trap 'rm -rf "$$tree"' EXIT \
	&& git archive 0dcce4f | tar -xC "$$tree" && mkdir "$$tree/tests/upgrade" \
	&& cp -R tests/upgrade/__init__.py tests/upgrade/recorder "$$tree/tests/upgrade" \
	&& cd "$$tree" && $(MAKE) .venv/installed-dev \
	&& UPGRADE_FIXTURES="$(CURDIR)/tests/upgrade/released" $(BIN)/pytest tests/upgrade/recorder/record.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=..." or 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
