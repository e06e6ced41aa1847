"""Input for mypy, never run. In strict mode a `type: ignore` that hides no error is an error."""

from typing import Any, assert_type

import numpy as np
import probe
import probe_numpy
import probe_torch
import torch
import viewfold as vf
import viewfold.numpy as vnp
import viewfold.torch as vt

x = vf.tensor([[1, 2]])
i, j = vf.dims(2)
assert_type(x.sum(0, keepdim=True) * 2, vf.Tensor)
assert_type(vf.max(x, "N").indices, vf.Tensor)
assert_type(x.view(2, 1).unbind(), tuple[vf.Tensor, ...])
assert_type(x[i, 1:, None].gather(index=np.zeros(1)).order(i), vf.Tensor)
assert_type(probe.ends(x, out=(x, x)).last, vf.Tensor)
assert_type(vt.aminmax(torch.ones(1), dim=0), tuple[torch.Tensor, torch.Tensor])
vnp.nanmean([1.0], axis=(0,), keepdims=True, dtype=np.float32)
vnp.std(a=[1.0], ddof=1, where=[True])
vnp.exp(1, dtype="f4")
assert_type(vnp.split([1, 2], 2), list[Any])
vnp.move_std(a=[1.0], window=1, min_count=None, ddof=1)
vnp.softmax([1.0], axis=0)
probe_numpy.report(np.ones(1), limit=None, steps=[1], axis=0)
probe_torch.report(torch.ones(1), label="a")

x.sum(axis=0)  # type: ignore[call-arg]
vf.cumsum(x)  # type: ignore[call-arg]
vnp.sum([1], dim=0)  # type: ignore[call-arg]
vnp.transpose([[1]], axis0=0, axis1=1)  # type: ignore[call-arg]
probe.report(x, label=1)  # type: ignore[arg-type]
vt.sum([1])  # type: ignore[arg-type]
