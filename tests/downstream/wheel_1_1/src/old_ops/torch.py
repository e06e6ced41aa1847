"""The ops of old_ops.lua, as PyTorch ops."""

import sys

import viewfold.torch

from . import _LIBRARY

viewfold.torch.load_library(_LIBRARY, sys.modules[__name__])
