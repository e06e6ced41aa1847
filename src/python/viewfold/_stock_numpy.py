"""The stock ops for arrays, with the parameters and the rules of their descriptions."""

import sys as _sys

from . import _functions

_functions.add_stock(_sys.modules[__name__], for_numpy=True)
