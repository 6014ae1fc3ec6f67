"""Operands for the scan, and the comparison of two back ends."""

import pytest
import torch

SHAPES = pytest.mark.parametrize(
    "shape", [(1, 1, 1, 1), (3, 17, 37, 5), (284, 6, 48, 4), (2, 80, 192, 128)], ids=["one", "odd", "default", "paper"]
)


def output_and_gradients(scan, shape, device="cpu"):
    """`write` and `read` are slices of one tensor, as the Mamba block passes them."""
    batch, length, channels, states = shape
    torch.manual_seed(0)
    inputs, step = torch.randn(batch, length, channels), 0.2 * torch.rand(batch, length, channels)
    rate, both = -states * torch.rand(channels, states), torch.randn(batch, length, 2 * states)
    leaves = [x.to(device).requires_grad_() for x in (inputs, step, rate, both)]
    output = scan(*leaves[:3], *leaves[3].chunk(2, -1))
    gradients = torch.autograd.grad(output, leaves, torch.randn(output.shape).to(device))
    return [x.detach().cpu() for x in (output, *gradients)]


def assert_agree(results, expected, share_of_largest):
    for result, right in zip(results, expected, strict=True):
        torch.testing.assert_close(result, right, rtol=0, atol=share_of_largest * float(right.abs().max()) + 1e-7)
