vfm_stub_head(NAME_numpy.pyi.m4)
import numpy.typing as _npt

vfm_stubs(numpy)
