"""What compile() reads: a description, and the headers that it names."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from . import _native

# A quoted name that ends in .h, and that stays inside the description's folder.
HEADER_NAME = re.compile(rb"""["']((?:\w[\w.-]*/)*\w[\w.-]*\.h)["']""")


def digest_of(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Source:
    """All of the user's that a build can see, so that equal sources give equal libraries."""

    text: bytes
    headers: tuple[tuple[str, bytes], ...] = ()
    name: str = field(default="<text>", compare=False)  # for messages

    def digest(self) -> str:
        return digest_of(self.text, self.headers)


def find_headers(text: bytes, folder: Path) -> dict[str, bytes]:
    """The files in `folder` that the text names, and those that they name in turn."""
    found: dict[str, bytes] = {}
    unread = [(Path(), text)]
    while unread:
        beside, content = unread.pop()
        names = map(os.fsdecode, HEADER_NAME.findall(content))
        for path in [start / name for name in names for start in (beside, Path())]:
            if str(path) not in found and (folder / path).is_file():
                found[str(path)] = (folder / path).read_bytes()
                unread.append((path.parent, found[str(path)]))
    return found


def read_source(given: str | os.PathLike[str]) -> Source:
    if isinstance(given, str):
        if re.fullmatch(r"[^\n{]*\.lua", given):
            raise _native.ArgumentError(
                f"compile: a str is the description itself; for a file, pass Path({given!r})"
            )
        return Source(given.encode(errors="surrogatepass"))
    path = Path(given)
    text = path.read_bytes()
    return Source(text, tuple(sorted(find_headers(text, path.parent).items())), str(path))
