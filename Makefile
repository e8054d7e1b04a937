PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
EFFORT ?= 30

BIN := .venv/bin
RUNTIME := .venv/.runtime-installed
TOOLS := .venv/.tools-installed
PACKAGES := frontend/node_modules/.package-lock.json
BUNDLE := studio/web/index.html
# Folders too, so that removing a file also rebuilds.
FRONTEND := $(shell find frontend -name node_modules -prune -o -print)
PYTEST := $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal
# The tests of storage and the engine, which run on PostgreSQL too.
ON_BOTH_DATABASES := tests/studio/operations $(patsubst %,tests/studio/test_%.py,admin asks batch_runs carried_values \
	children durability files_out flow_keeping insight live node_counts pins results retrying rows saved_files schedules spending starting webhooks)

.PHONY: run setup test test-frontend test-wheel test-cluster test-programs lint lint-python lint-frontend
.PHONY: bench fuzz soak prerequisites
.DELETE_ON_ERROR:

run: $(RUNTIME) $(BUNDLE)
	@exec $(BIN)/python manage.py serve --host $(HOST) --port $(PORT)

setup: $(TOOLS) $(BUNDLE)

test:
	@$(MAKE) --no-print-directory -j2 lint test-frontend test-wheel setup test-programs
	$(PYTEST)
	@$(MAKE) --no-print-directory test-cluster

test-cluster: $(TOOLS) $(BUNDLE) test-programs
	@missing=$$(sh scripts/missing-servers.sh); \
	if [ -z "$$missing" ]; then TEST_CLUSTER=1 $(PYTEST) -m 'not one_machine' tests/cluster $(ON_BOTH_DATABASES); \
	else echo "Left out: the tests on PostgreSQL and Redis. They need: $$missing" >&2; [ -z "$$CI" ]; fi

# Some of these tests run the editor's documents on the real engine.
test-frontend: $(PACKAGES) $(TOOLS)
	npm --prefix frontend test

# After the front end's packages, so that the build finds them in npm's cache.
test-wheel: $(TOOLS) $(PACKAGES)
	$(BIN)/python -m pytest -q tests/release/wheel_check.py

lint: lint-python lint-frontend

lint-python: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

lint-frontend: $(PACKAGES)
	npm --prefix frontend run lint
	npm --prefix frontend run typecheck

test-programs: $(TOOLS)
	@sh scripts/get-test-programs.sh $(BIN)/python

bench: $(TOOLS) $(BUNDLE) test-programs
	$(BIN)/python -m tests.benchmarks $(ONLY)

fuzz: $(TOOLS) $(BUNDLE)
	FUZZ_EFFORT=$(EFFORT) $(PYTEST) tests/fuzz

soak: $(TOOLS)
	$(BIN)/python -m tests.soak

prerequisites:
	@sh scripts/check-prerequisites.sh $(PYTHON)

$(RUNTIME): requirements.txt | prerequisites
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt
	@touch $@

$(TOOLS): requirements-dev.txt requirements-cluster.txt $(RUNTIME)
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

$(PACKAGES): frontend/package-lock.json | prerequisites
	npm --prefix frontend ci --no-audit --no-fund
	@touch $@

$(BUNDLE): $(PACKAGES) $(FRONTEND)
	npm --prefix frontend run build
