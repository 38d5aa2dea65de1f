"""Keeps the paths that a client gives inside one folder.

The files that a pack leads to are the loader's to judge, once `_native.confine` has been called.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError

LISTED_DEPTH = 3
UNREAD = (".", "~", "#")


class Folder:
    """The folder, which must also be the current directory. A way out of it raises `InputError`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def name(self, path: str) -> str:
        """A pack's or a character's path from the folder. A built-in name passes as a path to nothing."""
        return self._name(self._inside(path))

    def names(self, paths: Iterable[str]) -> list[str]:
        return [self.name(path) for path in paths]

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
