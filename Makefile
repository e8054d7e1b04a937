PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000

BIN := .venv/bin
RUNTIME := .venv/.runtime-installed
TOOLS := .venv/.tools-installed
PACKAGES := frontend/node_modules/.package-lock.json
BUNDLE := studio/web/index.html
# Folders too, so that removing a file also rebuilds.
FRONTEND := $(shell find frontend -name node_modules -prune -o -print)

.PHONY: run setup test test-frontend test-wheel lint lint-python lint-frontend chromium soak prerequisites
.DELETE_ON_ERROR:

run: $(RUNTIME) $(BUNDLE)
	@exec $(BIN)/python manage.py serve --host $(HOST) --port $(PORT)

setup: $(TOOLS) $(BUNDLE)

test:
	@$(MAKE) --no-print-directory -j2 lint test-frontend test-wheel setup chromium
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal

test-frontend: $(PACKAGES)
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

chromium: $(TOOLS)
	@sh scripts/get-chromium.sh $(BIN)/python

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
