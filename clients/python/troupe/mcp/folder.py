"""Keeps all that Troupe reads and writes for a client inside one folder.

It must know every way in which the loader, in authoring/src/load/source.rs, comes to open a file. Pictures
and PDDL need nothing here, because the loader itself keeps those within their pack.
"""

import codecs
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path

from ..errors import InputError

# The loader refuses a larger file, and so follows nothing in it.
MAX_FILE_BYTES = 64 << 20
MAX_ENTRIES = 50_000
LISTED_DEPTH = 3
UNREAD = (".", "~", "#")
# A comment, one of TOML's four kinds of string, a bare word, or any other sign.
TOKEN = re.compile(
    r'''\#.*|"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?'''
    r"""|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|[\w-]+|\S"""
)


@dataclass(frozen=True)
class Pack:
    """A world, and the characters' files to add to it, as paths from the folder or built-in names."""

    world: str
    characters: tuple[str, ...]


class Folder:
    """The folder, which must also be the current directory. A way out of it raises `InputError`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def pack(self, world: str, characters: Iterable[str]) -> Pack:
        """Checks these, and every file that they lead to. A built-in name passes as a path to nothing."""
        path = self._inside(world)
        home = path if path.is_dir() else path.parent
        for file in self._pack_files(path):
            for key, name in named_files(file):
                try:
                    self._check_named(home, key, name)
                except InputError as error:
                    raise InputError(f"{self._name(file)}: `{key} = {name!r}`: {error}") from None
        return Pack(self._name(path), tuple(self._name(self._inside(file)) for file in characters))

    def store(self, name: str) -> Path:
        """A stored run's folder or backup. The path is absolute, so it cannot be read as a database's URL."""
        path = self._inside(name)
        if not path.exists():
            raise InputError(f"there is nothing at {name!r}; `worlds` lists the saved runs")
        # SQLite also opens files whose names begin with the journal's.
        for entry in (path if path.is_dir() else path.parent).iterdir():
            if path.is_dir() or entry.name.startswith(path.name):
                self._inside(self._name(entry))
        return path

    def new_store(self, name: str) -> Path:
        path = self._inside(name)
        if path.exists():
            raise InputError(f"{name!r} exists already; give the name of a new folder")
        return path

    def holders(self, file: str) -> list[str]:
        """The folders near the top that have a file of this name."""
        found = []
        for folder, folders, files in os.walk(self.root):
            is_deep = len(Path(folder).relative_to(self.root).parts) == LISTED_DEPTH
            folders[:] = [] if is_deep else [name for name in folders if not name.startswith(UNREAD)]
            if file in files:
                found.append(self._name(Path(folder)))
        return sorted(found)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _inside(self, name: str | Path) -> Path:
        """The real path, whose last parts need not exist."""
        if "://" in str(name):
            raise InputError("a URL cannot be used; give a path within the server's folder")
        outside = InputError(f"{str(name)!r} does not lead to a place within the server's folder")
        whole = self.root / name
        # First by its spelling, since on Windows even a look at a path can reach another machine.
        if "\0" in str(name) or not Path(os.path.normpath(whole)).is_relative_to(self.root):
            raise outside
        existing = next(path for path in (whole, *whole.parents) if os.path.lexists(path))
        rest = whole.relative_to(existing)
        try:
            real = existing.resolve(strict=True) / rest
        except (OSError, RuntimeError):
            raise outside from None
        if ".." in rest.parts or not real.is_relative_to(self.root):
            raise outside
        # To open a pipe would be to wait for ever.
        if os.path.exists(real) and not (real.is_file() or real.is_dir()):
            raise InputError(f"{str(name)!r} is not a file or a folder")
        return real

    def _pack_files(self, pack: Path) -> Iterator[Path]:
        waiting, seen, entries = [pack], set(), 0
        while waiting:
            path = self._inside(self._name(waiting.pop()))
            if path.is_file():
                yield path
            elif path.is_dir() and path not in seen:
                seen.add(path)
                found = [entry for entry in path.iterdir() if not entry.name.startswith(UNREAD)]
                if (entries := entries + len(found)) > MAX_ENTRIES:
                    raise InputError(
                        f"{self._name(pack)!r} has over {MAX_ENTRIES} files; name a pack's folder"
                    )
                waiting += [entry for entry in found if entry.is_dir() or entry.suffix.lower() == ".toml"]

    def _check_named(self, home: Path, key: str, name: str) -> None:
        """Checks each place where the loader would look for a character's file."""
        folder = Path(self._name(home))
        if key == "with":
            self._inside(folder / name)
            if not os.path.isfile(home / name):
                self._inside(name)
        elif name.endswith(".toml"):
            self._inside(folder / name)
        else:
            beside = folder / ".." / "characters" / f"{name}.toml"
            # A plain name with no such file is a sample's, or one of the pack's own.
            if re.search(r"[/\\:]", name) or os.path.lexists(self.root / beside):
                self._inside(beside)


def named_files(file: Path) -> Iterator[tuple[str, str]]:
    """Each text that a key `from` or `with` has, wherever it is in the file.

    This reads tokens and not tables. `tomllib` rejects some TOML 1.1 that Troupe accepts, and a file with
    a real mistake must still reach Troupe to be reported.
    """
    with file.open("rb") as opened:
        data = opened.read(MAX_FILE_BYTES)
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8", errors="replace")
    text = unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text))
    tokens = [token for token in TOKEN.findall(text) if not token.startswith("#")]
    for at, (word, sign) in enumerate(pairwise(tokens)):
        if sign == "=" and (key := unquoted(file, word)) in ("from", "with"):
            rest = (tokens[later] for later in range(at + 2, len(tokens)))
            is_list = tokens[at + 2 : at + 3] == ["["]
            values = takewhile(lambda token: token not in "]=", rest) if is_list else tokens[at + 2 : at + 3]
            yield from ((key, unquoted(file, value)) for value in values if value[0] in "\"'")


def unquoted(file: Path, token: str) -> str:
    if token[0] not in "\"'":
        return token
    try:
        return str(tomllib.loads(f"text = {token}")["text"])
    except tomllib.TOMLDecodeError:
        raise InputError(
            f"{file.name}: cannot tell whether {token[:80]} names a file; check its quotes and backslashes"
        ) from None
