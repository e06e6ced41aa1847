"""Times the ops of formulas.lua against the faster of eager PyTorch and torch.compile."""

import argparse
import ctypes
import inspect
import itertools
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch._inductor.config
import viewfold
from torch import Tensor
from torch.nn import functional

from timing import Call, Ratios, speedup, start

Twin = Callable[..., Tensor]

# Each shape, with the axis of its lanes.
WORKLOADS = [((48, 3072), 1), ((20_000, 128), 1), ((32, 50_000), 1), ((768, 1280), 0)]


def rms_norm(x: Tensor, gain: Tensor, dim: int) -> Tensor:
    if dim == 1:
        return functional.rms_norm(x, gain.shape, gain, 1e-5)
    return gain * x * torch.rsqrt((x * x).mean(dim, keepdim=True) + 1e-5)


def layer_norm(x: Tensor, gain: Tensor, shift: Tensor, dim: int) -> Tensor:
    if dim == 1:
        return functional.layer_norm(x, gain.shape, gain, shift)
    centred = x - x.mean(dim, keepdim=True)
    return gain * centred * torch.rsqrt((centred * centred).mean(dim, keepdim=True) + 1e-5) + shift


def capped_softmax(x: Tensor, dim: int) -> Tensor:
    return torch.softmax(30 * torch.tanh(x / 30), dim)


def entropy(x: Tensor, dim: int) -> Tensor:
    logs = x.log_softmax(dim)
    return -(logs.exp() * logs).sum(dim)


def correlation(x: Tensor, other: Tensor, dim: int) -> Tensor:
    a, b = x - x.mean(dim, keepdim=True), other - other.mean(dim, keepdim=True)
    return (a * b).sum(dim) * torch.rsqrt((a * a).sum(dim) * (b * b).sum(dim))


def huber(x: Tensor, other: Tensor, dim: int) -> Tensor:
    return functional.huber_loss(x, other, reduction="none").mean(dim)


def gelu(x: Tensor) -> Tensor:
    return functional.gelu(x)


def swiglu(x: Tensor, other: Tensor) -> Tensor:
    return functional.silu(x) * other


TWINS: list[Twin] = [
    rms_norm,
    layer_norm,
    capped_softmax,
    entropy,
    correlation,
    huber,
    gelu,
    swiglu,
]


def let_the_compiler_vectorise() -> None:
    """Under conda, torch.compile's test for vector code fails unless SLEEF is loaded already."""
    for library in Path(sys.prefix, "lib").glob("libsleef.so"):
        ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
        torch._inductor.config.cpp.vec_isa_ok = True


def operands_for(twin: Twin, shape: tuple[int, int], dim: int, dtype: torch.dtype) -> list[Tensor]:
    along = (shape[1],) if dim == 1 else (shape[0], 1)
    shapes = {"x": shape, "other": shape, "gain": along, "shift": along}
    names = inspect.signature(twin).parameters
    return [torch.randn(shapes[name]).to(dtype) for name in names if name != "dim"]


def compare(
    module: Any, twin: Twin, operands: list[Tensor], axis: dict[str, int], gradients: bool
) -> float:
    x, *others = map(viewfold.from_dlpack, operands)
    forward = partial(getattr(module, twin.__name__), x, *others, **axis)
    exact = twin(*(operand.double() for operand in operands), **axis)
    torch.testing.assert_close(torch.from_dlpack(forward()).double(), exact, rtol=0.01, atol=0.001)
    torch.compiler.reset()
    rivals = [partial(f, *operands, **axis) for f in (twin, torch.compile(twin, dynamic=False))]
    if not gradients:
        return speedup(forward, rivals)

    grad = torch.randn(exact.shape).to(operands[0].dtype)
    backward_op = getattr(module, twin.__name__ + "_backward")
    backward = partial(backward_op, x, viewfold.from_dlpack(grad), *others, **axis)
    leaves = [operand.requires_grad_() for operand in operands]

    def with_backward(rival: Call) -> Call:
        return lambda: torch.autograd.grad(rival(), leaves, grad)

    return speedup(lambda: (forward(), backward()), map(with_backward, rivals))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="formulas.lua, compiled")
    parser.add_argument("--gradients", action="store_true", help="time forward and backward")
    options = start(parser, "Formulas over the faster of eager PyTorch and torch.compile")
    print("  forward and backward" if options.gradients else "  forward only")
    let_the_compiler_vectorise()
    # Without this, code cached for AVX-512 is reused under AVX2, where it overruns its buffers.
    torch.compiler.config.cache_key_tag = torch.backends.cpu.get_cpu_capability()
    module, ratios = viewfold.load_library(options.library), Ratios()
    dtypes = [torch.float32, torch.bfloat16]
    for twin, dtype, (shape, dim) in itertools.product(TWINS, dtypes, WORKLOADS):
        axis = {"dim": dim} if "dim" in inspect.signature(twin).parameters else {}
        operands = operands_for(twin, shape, dim, dtype)
        ratio = compare(module, twin, operands, axis, options.gradients)
        ratios.add(
            twin.__name__, f"{str(dtype).removeprefix('torch.')}{list(shape)} dim={dim}", ratio
        )
    ratios.summarise()


if __name__ == "__main__":
    main()
