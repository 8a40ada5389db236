HOST = 127.0.0.1
PORT = 8000
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
BIN = .venv/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check
BUILT_FROM = $(wildcard runtime/*.* runtime/pins/* parley/locale/*/LC_MESSAGES/*.po)

.PHONY: run install test lint browser catalogues bench faults stampede conformance

run: install
	@exec $(BIN)/parley serve --host $(HOST) --port $(PORT)

install: .venv/installed

test: lint browser
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	PARLEY_DATA=.mypy_cache/data $(BIN)/mypy

browser: .venv/installed-dev
	@$(BIN)/python -m tests.harness.chromium

catalogues: .venv/installed-dev
	@PARLEY_DATA=.mypy_cache/data $(BIN)/python -m catalogues

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

faults: .venv/installed-dev
	$(BIN)/python -m benchmarks.faults $(ARGS)

stampede: .venv/installed-dev
	$(BIN)/python -m benchmarks.stampede $(ARGS)

conformance: .venv/installed-dev
	$(BIN)/python -m conformance

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Parley needs Python 3.11 or later."; exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: requirements.txt pyproject.toml $(BUILT_FROM) | $(BIN)/python
	@echo "Installing Parley in .venv ..."
	@$(PIP) --editable .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	@echo "Installing the tools for tests ..."
	@$(PIP) --requirement requirements-dev.txt
	@touch $@
