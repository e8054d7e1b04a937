PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
EFFORT ?= 30

BIN := .venv/bin
RUNTIME := .venv/.runtime-installed
TOOLS := .venv/.tools-installed
PACKAGES := frontend/node_modules/.package-lock.json
BUNDLE := studio/web/index.html
WHEELS := .venv/wheels
# Folders too, so that removing a file also rebuilds.
FRONTEND := $(shell find frontend -name node_modules -prune -o -print)
PYTEST := $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal
# Each part of the tests leaves a report here, for `make durations`.
REPORTS := .pytest_cache/reports
# The tests of storage and the engine, which run on PostgreSQL too.
ON_BOTH_DATABASES := tests/release/test_paid_calls.py tests/studio/operations tests/studio/forms/test_starting.py \
	$(patsubst %,tests/studio/test_%.py,admin asks batch_runs carried_values \
	children columns corrections documents_in durability file_pages files_out flow_keeping insight lists live long_loops new_rows node_counts notifications pins provider_batches rejections repeated_values results retrying reuse \
	reused_rows rows saved_files schedules spending starting storage unnesting webhooks)

.PHONY: run setup check test test-quick test-frontend test-wheel test-cluster test-programs lint lint-python lint-frontend
.PHONY: durations bench fuzz soak prerequisites
.DELETE_ON_ERROR:
# Or each of the tests' processes would compile the project, the tests and pytest's plugins again.
unexport PYTHONDONTWRITEBYTECODE

run: $(RUNTIME) $(BUNDLE)
	@exec $(BIN)/python manage.py serve --host $(HOST) --port $(PORT)

setup: $(TOOLS) $(BUNDLE)

check:
	@$(MAKE) --no-print-directory -j3 test-quick test-frontend lint

test-quick: $(TOOLS) $(BUNDLE)
	$(PYTEST) -m 'not (end_to_end or heavy or hypothesis)'

test:
	@$(MAKE) --no-print-directory -j2 test-wheel test-frontend lint test-programs
	$(PYTEST) --junitxml $(REPORTS)/sqlite.xml
	@$(MAKE) --no-print-directory test-cluster

test-cluster: $(TOOLS) $(BUNDLE) test-programs
	@missing=$$(sh scripts/missing-servers.sh); \
	if [ -z "$$missing" ]; then TEST_CLUSTER=1 $(PYTEST) --junitxml $(REPORTS)/cluster.xml \
		-m 'not one_machine' tests/cluster $(ON_BOTH_DATABASES); \
	else echo "Left out: the tests on PostgreSQL and Redis. They need: $$missing" >&2; [ -z "$$CI" ]; fi

# Some of these tests run the editor's documents on the real engine.
test-frontend: $(PACKAGES) $(TOOLS)
	npm --prefix frontend test

# After the front end's packages, so that the build finds them in npm's cache.
# The wheel's front end then becomes the checkout's, so `make test` builds only one, and tests the one that ships.
test-wheel: $(TOOLS) $(PACKAGES)
	rm -rf $(WHEELS)
	WHEELS=$(WHEELS) $(BIN)/python -m pytest -q --junitxml $(REPORTS)/wheel.xml tests/release/wheel_check.py
	$(BIN)/python -m zipfile --extract $(WHEELS)/*.whl $(WHEELS)/unpacked
	rm -rf studio/web && mv $(WHEELS)/unpacked/studio/web studio/web

durations: $(TOOLS)
	@$(BIN)/python -m scripts.durations $(REPORTS)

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
