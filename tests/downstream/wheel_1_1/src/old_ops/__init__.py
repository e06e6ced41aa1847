"""The ops of old_ops.lua, for viewfold's tensors."""

import os
import sys

import viewfold

_LIBRARY = os.path.join(os.path.dirname(__file__), "libold_ops.so")

viewfold.load_library(_LIBRARY, sys.modules[__name__])
