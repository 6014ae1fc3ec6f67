import importlib
import os

import pytest


@pytest.fixture(scope="session")
def card():
    import torch

    from app.forecast.device import choose_device

    if not torch.cuda.is_available():
        refuse = pytest.fail if os.environ.get("REQUIRE_GPU") else pytest.skip
        refuse(f"torch {torch.__version__} sees no CUDA card; `make gpu-check` runs this on a machine with one")
    return choose_device("cuda")


@pytest.fixture
def mamba_ssm():
    """The release's scan module. `make gpu-check` must not pass without it."""
    name = "mamba_ssm.ops.selective_scan_interface"
    if os.environ.get("REQUIRE_GPU"):
        return importlib.import_module(name)
    return pytest.importorskip(name, reason="mamba-ssm is not installed; `make install-gpu` has it")
