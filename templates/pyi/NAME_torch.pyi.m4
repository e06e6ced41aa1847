vfm_stub_head(NAME_torch.pyi.m4)
import torch as _torch

vfm_stubs(torch)
