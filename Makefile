PYTHON ?= python3
BIN := .venv/bin

.PHONY: install install-gpu demo test lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@

# A separate environment, since mamba-ssm has wheels only for an older torch. It needs torch in place to install.
install-gpu:
	$(PYTHON) -m venv .venv-gpu
	.venv-gpu/bin/pip install -c constraints-gpu.txt -e . ninja packaging setuptools wheel
	.venv-gpu/bin/pip install -c constraints-gpu.txt --no-build-isolation -e ".[gpu]"

demo: install
	$(BIN)/granair demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
