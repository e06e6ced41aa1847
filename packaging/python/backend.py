"""The build back end that pip calls (PEP 517). A wheel is `make install` with the package's own
folder as the prefix, so configure and the Makefile remain the one description of the build.
scikit-build-core packs the result, as pyproject.toml tells it to.

configure reads CC, CFLAGS and the like from the environment. More arguments for it come through
`pip install --config-settings configure="--disable-openmp"`.
"""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scikit_build_core import build as packer

Settings = dict[str, str | list[str]] | None

SOURCE = Path(__file__).resolve().parents[2]
METADATA_FILES = ["pyproject.toml", "README.md", "gen/viewfold/version.lua"]

# ---- Building ----


def run(folder: Path, *command: str) -> None:
    if not shutil.which(command[0]):
        sys.exit(f"Building viewfold needs {command[0]}, which is not on PATH.")
    if subprocess.run(command, cwd=folder, check=False).returncode != 0:
        sys.exit(f"Building viewfold failed in: {shlex.join(command)}")


def configure(work: Path, settings: Settings, *options: str) -> Path:
    """Works on a copy, so that the source tree may be read-only, configured, or oddly named."""
    tree = work / "tree"

    def unwanted(folder: str, names: list[str]) -> list[str]:
        at_top = Path(folder) == SOURCE
        return [name for name in names if at_top and re.match(r"\.|build(?!-aux)|dist$", name)]

    shutil.copytree(SOURCE, tree, symlinks=True, ignore=unwanted)
    if (tree / "config.status").exists():
        run(tree, "make", "distclean")
    if not (tree / "configure").exists():
        run(tree, "autoreconf", "--install")
    given = (settings or {}).get("configure", [])
    more = shlex.split(given if isinstance(given, str) else " ".join(given))
    run(tree, "sh", "configure", "--quiet", "--enable-generator=deferred", *options, *more)
    return tree


def install(work: Path, settings: Settings) -> Path:
    """Gives the folder that holds the package."""
    folders = ["--prefix=/viewfold", "--libdir=/viewfold/lib", "pyexecdir=/"]
    # Told that the system searches that folder, Libtool does not write it into the extension.
    folders += ["LT_SYS_LIBRARY_PATH=/viewfold/lib"]
    python = ["--with-python", "--with-dlpack", f"PYTHON={sys.executable}"]
    tree = configure(work, settings, *folders, *python, "--disable-dependency-tracking")
    jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"-j{os.cpu_count() or 1}"]
    run(tree, "make", *jobs)
    run(tree, "make", "install", f"DESTDIR={work / 'stage'}")
    return work / "stage"


def replace_links(archive: Path) -> None:
    """A wheel has no symbolic links, so the library takes the name that programs load it by.

    Libtool's archive lists this system's names for it. The last is the one that linkers look for.
    """
    fields = dict(re.findall(r"^(\w+)='(.*)'$", archive.read_text(), re.MULTILINE))
    names = [archive.with_name(name) for name in fields["library_names"].split()]
    for_loading, for_linking = archive.with_name(fields["dlname"]), names[-1]
    library = for_loading.resolve()
    for link in set(names) - {library}:
        link.unlink()
    library.replace(for_loading)
    if for_linking == for_loading:
        return
    # Only the linkers for ELF read scripts. For others a copy serves, at twice the size.
    content = for_loading.read_bytes()
    is_elf = content.startswith(b"\x7fELF")
    for_linking.write_bytes(f"INPUT({for_loading.name})\n".encode() if is_elf else content)


def adapt_to_wheel(package: Path) -> None:
    replace_links(package / "lib/libviewfold.la")
    for archive in package.rglob("*.la"):
        archive.unlink()
    shutil.copyfile(SOURCE / "packaging/python/command.py", package / "__main__.py")


# ---- The hooks ----


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    destination = os.path.abspath(wheel_directory)
    with tempfile.TemporaryDirectory() as work:
        stage = install(Path(work).resolve(), config_settings)
        adapt_to_wheel(stage / "viewfold")
        for name in METADATA_FILES:
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(SOURCE / name, stage / name)
        with contextlib.chdir(stage):
            return packer.build_wheel(destination)


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """The release tarball, with the metadata added."""
    destination = os.path.abspath(sdist_directory)
    with tempfile.TemporaryDirectory() as work:
        tree = configure(Path(work), config_settings)
        run(tree, "make", "distdir", "distdir=release")
        with contextlib.chdir(tree / "release"):
            return packer.build_sdist(destination)
