"""Compiles files as CUDA with NVRTC, which needs no GPU.

Usage: compile_as_cuda.py LIBNVRTC FILE...
"""

import ctypes
import pathlib
import sys


def complaint(nvrtc: ctypes.CDLL, path: pathlib.Path) -> str | None:
    """The compiler's log, unless the file gave code with the kernel vf_run."""
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    name = path.name.encode()
    if nvrtc.nvrtcCreateProgram(ctypes.byref(program), path.read_bytes(), name, 0, None, None):
        return "nvrtcCreateProgram failed"
    failed = nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"-w"))
    what = "ProgramLog" if failed else "PTX"
    nvrtc[f"nvrtcGet{what}Size"](program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value + 1)
    nvrtc[f"nvrtcGet{what}"](program, text)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    if failed:
        return text.value.decode()
    return None if b".entry vf_run(" in text.value else "there is no kernel vf_run"


def main() -> int:
    nvrtc, paths = ctypes.CDLL(sys.argv[1]), [pathlib.Path(name) for name in sys.argv[2:]]
    failures = 0
    for path in paths:
        if (log := complaint(nvrtc, path)) is not None:
            print(f"{path}: {log}")
            failures += 1
    print(f"{len(paths) - failures} of {len(paths)} programs compile as CUDA")
    return 1 if failures or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
