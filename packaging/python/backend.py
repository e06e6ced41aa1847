"""The build back end that pip calls (PEP 517). A wheel is `make install` with the package's own
folder as the prefix, so configure and the Makefile remain the one description of the build.

configure reads CC, CFLAGS and the like from the environment. More arguments for it come through
`pip install --config-settings configure="--disable-openmp"`.
"""

import base64
import csv
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

Settings = dict[str, str | list[str]] | None

SOURCE = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((SOURCE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION = re.findall(r'return "(.*)"', (SOURCE / "gen/viewfold/version.lua").read_text())[0]
STEM = f"{PROJECT['name']}-{VERSION}"
TAG = "cp311-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())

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


def adapt_to_wheel(package: Path) -> None:
    """A wheel has no symbolic links. The library takes the name that programs load it by, and the
    name that linkers look for becomes a linker script, as a copy would be a second runtime."""
    for archive in package.rglob("*.la"):
        archive.unlink()
    for_linking = package / "lib/libviewfold.so"
    library = for_linking.resolve()
    for_loading = library.with_name(".".join(library.name.split(".")[:3]))
    for_linking.unlink()
    library.replace(for_loading)
    for_linking.write_text(f"INPUT({for_loading.name})\n")
    shutil.copyfile(SOURCE / "packaging/python/command.py", package / "__main__.py")


# ---- Packing ----


def metadata() -> bytes:
    fields = {
        "Metadata-Version": "2.2",
        "Name": PROJECT["name"],
        "Version": VERSION,
        "Summary": PROJECT["description"],
        "Requires-Python": PROJECT["requires-python"],
        "Description-Content-Type": "text/markdown",
    }
    head = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"{head}\n".encode() + Path(SOURCE, PROJECT["readme"]).read_bytes()


def entry_points() -> str:
    groups = {"console_scripts": PROJECT["scripts"], **PROJECT["entry-points"]}
    return "".join(
        f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
        for group, entries in groups.items()
    )


def files_in(stage: Path) -> list[Path]:
    return sorted(path for path in stage.rglob("*") if path.is_file())


def add_dist_info(stage: Path) -> None:
    folder = stage / f"{STEM}.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_bytes(metadata())
    (folder / "entry_points.txt").write_text(entry_points())
    (folder / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: viewfold\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    )
    rows = []
    for path in files_in(stage):
        content = path.read_bytes()
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        rows.append((str(path.relative_to(stage)), f"sha256={digest.decode()}", str(len(content))))
    with open(folder / "RECORD", "w", newline="") as record:
        csv.writer(record).writerows([*rows, (f"{folder.name}/RECORD", "", "")])


# ---- The hooks ----


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    name = f"{STEM}-{TAG}.whl"
    with tempfile.TemporaryDirectory() as work:
        stage = install(Path(work).resolve(), config_settings)
        adapt_to_wheel(stage / "viewfold")
        add_dist_info(stage)
        with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
            for path in sorted(files_in(stage), key=lambda path: ".dist-info" in path.parent.name):
                wheel.write(path, path.relative_to(stage))
    return name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """The release tarball, with the metadata added."""
    name = f"{STEM}.tar.gz"
    with tempfile.TemporaryDirectory() as work:
        tree = configure(Path(work), config_settings)
        run(tree, "make", "distdir")
        (tree / STEM / "PKG-INFO").write_bytes(metadata())
        with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
            archive.add(tree / STEM, STEM)
    return name
