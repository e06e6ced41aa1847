"""The ops of old_ops.lua, as NumPy functions."""

import sys

import viewfold.numpy

from . import _LIBRARY

viewfold.numpy.load_library(_LIBRARY, sys.modules[__name__])
