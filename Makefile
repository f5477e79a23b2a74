PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/base
	$(BIN)/prunus game solve examples/nim.py
	$(BIN)/prunus csp solve SEND+MORE=MONEY

test: .venv/dev
	$(BIN)/pytest -q -n 2

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Needs PRUNUS_DATA. ONLY="kalah startup" picks some of the benchmarks.
bench: .venv/bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m benchmarks $(ONLY)

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/dev .venv/bench: .venv/base
	$(BIN)/python -m pip install -q -e ".[$(@F)]"
	touch $@
