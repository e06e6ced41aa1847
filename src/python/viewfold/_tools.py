"""Running the generator and the C compiler, and explaining what they refuse."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from . import _native
from ._errors import CompileError, DescriptionError
from ._source import Source

PACKAGE = Path(__file__).absolute().parent
RUNTIME = Path(_native._runtime_path()).resolve()

# The files of a build have this stem whatever the description is called, so any name will do there.
STEM = "viewfold_compiled"

# ---- Finding the tools ----

COMPILER, LUA, M4 = "a C compiler", "Lua with argparse and LuaFileSystem", "GNU m4"

# For each package manager, its command and then its packages for those three.
INSTALLERS = {
    "apt-get": ("apt-get install", "gcc libc6-dev", "lua5.4 lua-argparse lua-filesystem", "m4"),
    "dnf": ("dnf install", "gcc", "lua lua-argparse lua-filesystem", "m4"),
    "pacman": ("pacman -S", "gcc", "lua lua-argparse lua-filesystem", "m4"),
    "apk": ("apk add", "gcc musl-dev", "lua5.4 lua5.4-argparse lua5.4-filesystem", "m4"),
}


def refuse_missing(missing: Sequence[str]) -> CompileError:
    manager = next(filter(shutil.which, INSTALLERS), None)
    command, *packages = INSTALLERS[manager or "apt-get"]
    names = [
        name for tool, name in zip((COMPILER, LUA, M4), packages, strict=True) if tool in missing
    ]
    return CompileError(
        f"compile: cannot find {', nor '.join(missing)}. {'Run' if manager else 'On Debian, run'}:"
        f"\n    sudo {command} {' '.join(names)}"
    )


def find_compiler() -> list[str] | None:
    """The command in CC, or else the first of the usual ones, with the program's whole path."""
    chosen = shlex.split(os.environ.get("CC", ""))
    for name, *flags in [chosen] if chosen else [["cc"], ["gcc"], ["clang"]]:
        if program := shutil.which(name):
            return [os.path.abspath(program), *flags]
    return None


def find_installation() -> tuple[Path, list[Path]]:
    """The command `viewfold` and the folders of its headers, as make has written them down."""
    lines = os.fsdecode((PACKAGE / "_folders.txt").read_bytes()).splitlines()
    bindir, *includes = (PACKAGE / line for line in lines)
    if not (bindir / "viewfold").exists():
        raise CompileError("compile: this viewfold was installed without its generator")
    return bindir / "viewfold", includes


def missing_from_generator(complaint: str) -> list[str]:
    """Without Lua, the generator does not get as far as looking for m4."""
    if re.search(r"^viewfold: error: .* needs (Lua|the library)", complaint, re.M):
        return [LUA] if shutil.which("m4") else [LUA, M4]
    return [M4] if re.search(r"^viewfold: error: .* needs GNU m4", complaint, re.M) else []


# ---- Mistakes ----


def refuse_description(source: Source, complaint: str) -> Exception:
    mistakes = re.findall(rf"^{STEM}\.lua(?::(\d+))?: error: (.*)", complaint, re.M)
    if not mistakes:
        return CompileError(f"compile: the generator failed:\n{complaint}")
    (number, message), *others = mistakes
    line = int(number or 1)
    text = b"".join(source.text.splitlines()[line - 1 : line]).decode(errors="replace")
    error = DescriptionError(message, (source.name, line, None, text))
    for number, message in others:
        error.add_note(f"line {number}: {message}" if number else message)
    return error


def refuse_c(complaint: str) -> CompileError:
    error = CompileError(f"compile: the C compiler failed:\n{complaint}")
    if re.search(r"undefined (reference|symbol)", complaint, re.I):
        error.add_note("A kernel in a .c file needs a build of your own, and then load_library.")
    return error


# ---- Building ----


def run(command: Sequence[str | Path], folder: Path) -> str | None:
    """What the command said, if it failed. It speaks English, since its words are searched."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"LC_ALL": "C", "TMPDIR": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode == 0:
        return None
    return done.stdout.decode(errors="replace").strip() or f"its status was {done.returncode}"


def write_source(source: Source, folder: Path) -> None:
    for name, content in [(f"{STEM}.lua", source.text), *source.headers]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def compiler_arguments(includes: Sequence[Path]) -> list[str]:
    """No rpath is needed, since the runtime is loaded by the time that the library is."""
    arguments = ["-O2", "-fno-math-errno", "-fstack-clash-protection", "-fPIC", "-shared", "-pipe"]
    arguments += [f"-DVF_ONLY_ISA={_native._isa()}", "-include", "viewfold/detail/one_isa.h"]
    arguments += ["-I.", *(f"-I{folder}" for folder in includes)]
    # With this, a missing kernel is an error now, and the library never gets into the cache.
    arguments += ["-Wl,-z,defs"] if sys.platform == "linux" else []
    return [*arguments, "-o", f"{STEM}.so", f"{STEM}.c", str(RUNTIME), "-lm"]


def build(source: Source, compiler: Sequence[str] | None, folder: Path) -> Path:
    """Makes a shared library in an empty folder. One error names all the tools that are missing."""
    if not compiler and os.environ.get("CC", "").strip():
        raise CompileError(f"compile: CC is {os.environ['CC']!r}, which cannot be found")
    generator, includes = find_installation()
    write_source(source, folder)
    complaint = run([generator, "generate", f"{STEM}.lua", "-o", ".", "-I", "."], folder)
    missing = missing_from_generator(complaint or "")
    if missing or not compiler:
        raise refuse_missing(missing if compiler else [COMPILER, *missing])
    if complaint:
        raise refuse_description(source, complaint)
    if complaint := run([*compiler, *compiler_arguments(includes)], folder):
        raise refuse_c(complaint)
    return folder / f"{STEM}.so"
