PYTHON ?= python3
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := .venv/bin
GPU_BIN := .venv-gpu/bin
GPU_PINS := -c constraints-gpu.txt --find-links .venv-gpu/wheels --only-binary mamba-ssm

.PHONY: install install-gpu demo test test-quick lint gpu-check wheels wheels-gpu

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@

# An environment of its own, since mamba-ssm is compiled against one torch, and an older one.
install-gpu: .venv-gpu/installed

.venv-gpu/compiled: constraints-gpu.txt
	$(PYTHON) -m venv --clear .venv-gpu
	deploy/build-mamba-ssm.sh .venv-gpu .venv-gpu/wheels
	touch $@

.venv-gpu/installed: .venv-gpu/compiled pyproject.toml
	$(GPU_BIN)/pip install $(GPU_PINS) -e ".[gpu]" pytest
	touch $@

demo: install
	$(BIN)/granair demo

test: install
	$(BIN)/python -m compileall -q app
	$(BIN)/pytest

test-quick: install
	$(BIN)/pytest -q -m "not slow"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gpu-check:
	@nvidia-smi -L || { echo "gpu-check needs an NVIDIA card and its driver, and nvidia-smi finds none." >&2; exit 1; }
	$(MAKE) install-gpu
	REQUIRE_GPU=1 $(GPU_BIN)/pytest tests/gpu
	$(GPU_BIN)/python -m benchmarks.gpu

# Folders that install with no network. setuptools would pack files left in build/ by an older version.
wheels:
	rm -rf build dist/wheels
	$(PYTHON) -m venv build/venv
	build/venv/bin/pip download -c constraints.txt --no-deps --index-url $(TORCH_CPU_INDEX) --dest dist/wheels torch
	build/venv/bin/pip wheel -c constraints.txt --find-links dist/wheels --wheel-dir dist/wheels .

wheels-gpu: .venv-gpu/compiled
	rm -rf build dist/wheels-gpu
	$(GPU_BIN)/pip wheel $(GPU_PINS) --wheel-dir dist/wheels-gpu ".[gpu]"
