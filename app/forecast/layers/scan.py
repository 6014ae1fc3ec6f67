"""Mamba's selective scan behind one function, on the fastest back end that the device has."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor

Scan = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor], Tensor]
SHORT_LENGTH = 8  # so few steps take milliseconds in plain torch, less than Numba takes to load

logger = logging.getLogger(__name__)


def selective_scan(inputs: Tensor, step: Tensor, rate: Tensor, write: Tensor, read: Tensor) -> Tensor:
    """h[t] = exp(step[t]·rate)·h[t−1] + step[t]·write[t]·inputs[t], and the output is read[t]·h[t].

    `inputs`, `step` (Δ, positive) and the output are (batch, length, channel); `rate` (A, negative) is
    (channel, state); `write` (B) and `read` (C) are (batch, length, state).
    """
    backend = scan_backend(inputs.device)
    if backend == "numba" and inputs.shape[1] <= SHORT_LENGTH and torch.is_inference_mode_enabled():
        backend = "torch"
    return _BACKENDS[backend](inputs, step, rate, write, read)


@cache
def scan_backend(device: torch.device) -> str:
    """One of "numba", "mamba-ssm" and "torch"."""
    if device.type == "cpu":
        return "numba"
    return "mamba-ssm" if device.type == "cuda" and agrees_with_reference(mamba_ssm_scan, device) else "torch"


def reference_scan(inputs: Tensor, step: Tensor, rate: Tensor, write: Tensor, read: Tensor) -> Tensor:
    rate = rate.T.contiguous()  # channels innermost, since there are more of them than states
    state, outputs = inputs.new_zeros(len(inputs), *rate.shape), []
    for drive_t, step_t, write_t, read_t in zip(
        *(x.unbind(1) for x in (step * inputs, step, write, read)), strict=True
    ):
        state = torch.exp(step_t[:, None] * rate) * state + drive_t[:, None] * write_t[..., None]
        outputs.append((state * read_t[..., None]).sum(1))
    return torch.stack(outputs, 1)


def numba_scan(inputs: Tensor, step: Tensor, rate: Tensor, write: Tensor, read: Tensor) -> Tensor:
    output: Tensor = _NumbaScan.apply(step * inputs, step, rate.T, write, read)  # type: ignore[no-untyped-call]
    return output


def mamba_ssm_scan(inputs: Tensor, step: Tensor, rate: Tensor, write: Tensor, read: Tensor) -> Tensor:
    from mamba_ssm.ops.selective_scan_interface import selective_scan_fn

    inputs, step, write, read = (x.mT.contiguous() for x in (inputs, step, write, read))  # it wants length last
    output: Tensor = selective_scan_fn(inputs, step, rate, write, read)
    return output.mT


def agrees_with_reference(scan: Scan, device: torch.device) -> bool:
    """Whether `scan` runs there and gives the reference's output and gradients on a small input."""

    def results(candidate: Scan) -> list[Tensor]:
        generator = torch.Generator().manual_seed(0)
        shapes = (2, 12, 8), (2, 12, 8), (8, 4), (2, 12, 4), (2, 12, 4)
        leaves = [torch.rand(shape, generator=generator).to(device).requires_grad_() for shape in shapes]
        output = candidate(leaves[0], leaves[1], -leaves[2], leaves[3], leaves[4])
        return [output, *torch.autograd.grad(output.square().sum(), leaves)]

    try:
        with torch.inference_mode(False), torch.enable_grad():
            torch.testing.assert_close(results(scan), results(reference_scan), rtol=1e-3, atol=1e-4)
    except Exception as error:  # a missing, mismatched or miscompiled extension fails in many ways
        logger.warning("The fast scan is not usable on %s, so plain torch takes its place: %s", device, error)
        return False
    return True


class _NumbaScan(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, *operands: Tensor) -> Tensor:
        from app.forecast.layers.scan_kernels import scan_forward  # Numba is slow to load

        operands = tuple(x.detach().contiguous() for x in operands)
        context.save_for_backward(*operands)
        output = torch.empty_like(operands[0])
        scan_forward(*(x.numpy() for x in (*operands, output)))
        return output

    @staticmethod
    def backward(context: Any, d_output: Tensor) -> tuple[Tensor, ...]:
        from app.forecast.layers.scan_kernels import scan_backward

        drive, step, rate, write, read = operands = context.saved_tensors
        gradients = [torch.zeros(x.shape) for x in (drive, step, rate.expand(len(drive), -1, -1), write, read)]
        scan_backward(*(x.numpy() for x in (*operands, d_output.contiguous(), *gradients)))
        gradients[2] = gradients[2].sum(0)
        return tuple(gradients)


_BACKENDS: dict[str, Scan] = {"numba": numba_scan, "mamba-ssm": mamba_ssm_scan, "torch": reference_scan}
