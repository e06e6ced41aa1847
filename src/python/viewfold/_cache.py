"""The libraries that compile() has built, each in a file called SOURCE-COMPILER.so.

A library is built in a folder of its own, and is renamed into place once it is whole and on disk.
So no process sees half of one, and there is no lock for a killed process to leave behind.
"""

import contextlib
import os
import platform
import shutil
import tempfile
import time
import warnings
from collections.abc import Sequence
from pathlib import Path

from . import _native, _tools
from ._functions import Modules
from ._source import Source, digest_of

KEPT_SECONDS = 30 * 24 * 3600


def identify(program: str | Path) -> tuple[str, int, int]:
    """Tells one build of a program from the next without running it."""
    status = os.stat(program)
    return os.path.realpath(program), status.st_size, status.st_mtime_ns


# The file tells apart two builds that have one version. It is looked at only once, since an
# upgrade may replace it while this process still runs the old one.
RUNTIME = (_native.__version__, identify(_tools.RUNTIME), platform.machine(), _native._isa())


def make_private_folder() -> Path:
    """Whoever can write to the cache can run code as this user."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    folder = Path(base if os.path.isabs(base) else Path.home() / ".cache", "viewfold-compiled")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = folder.resolve()
    status = folder.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} must belong to you, and have the mode 700")
    return folder


def remove_unused(cache: Path) -> None:
    """This also clears away the folders of builds that were killed."""
    for path in cache.iterdir():
        with contextlib.suppress(OSError):
            if path.lstat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def open_first(entries: Sequence[Path]) -> Modules | None:
    """An entry may be absent or damaged. Its date says when it was last used."""
    for entry in entries:
        with contextlib.suppress(_native.FileError, _native.FormatError):
            modules = _native._open_library(entry)
            with contextlib.suppress(OSError):
                os.utime(entry)
            return modules
    return None


def publish(library: Path, entry: Path) -> None:
    with open(library, "rb") as file:
        os.fsync(file.fileno())
    library.replace(entry)


def open_uncached(source: Source, compiler: Sequence[str] | None, reason: Exception) -> Modules:
    warnings.warn(f"viewfold compiles without its cache: {reason}", RuntimeWarning, stacklevel=1)
    with tempfile.TemporaryDirectory(prefix="viewfold-") as folder:
        return _native._open_library(_tools.build(source, compiler, Path(folder)))


def open_library(source: Source) -> Modules:
    """Where there is no compiler, an entry that any compiler made will do."""
    compiler = _tools.find_compiler()
    key = digest_of(source.digest(), RUNTIME)
    maker = digest_of(identify(compiler[0]), compiler[1:]) if compiler else "*"
    name = f"{key}-{maker}.so"
    try:
        cache = make_private_folder()
        if modules := open_first(sorted(cache.glob(name))):
            return modules
        scratch = tempfile.TemporaryDirectory(prefix="build-", dir=cache)
    except (OSError, RuntimeError) as reason:  # The second is for a user without a home.
        return open_uncached(source, compiler, reason)
    with scratch as folder:
        publish(_tools.build(source, compiler, Path(folder)), cache / name)
    remove_unused(cache)
    return _native._open_library(cache / name)
