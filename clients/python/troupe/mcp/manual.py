"""The manual's pages, which the wheel carries in `troupe/manual`."""

from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from ..errors import InputError
from .replies import MAX_CHARACTERS

FOLDER = Path(__file__).parent.parent / "manual"
MISSING = "this Troupe was built without its manual, from a checkout that has no symbolic links"


class Page(BaseModel):
    text: str
    next_start: Annotated[int | None, Field(description="If there is more, the `start` that reads on.")]


@cache
def pages() -> dict[str, str]:
    """Each page's text, by its path."""
    files = sorted(FOLDER.rglob("*.md"))
    return {file.relative_to(FOLDER).as_posix(): file.read_text(encoding="utf-8") for file in files}


def manual(page: str = "README.md", start: Annotated[int, Field(ge=0)] = 0) -> Page:
    """Read a page of Troupe's manual. README.md is the index.

    player/worlds.md describes the built-in worlds. player/README.md has what a player can type,
    player/directing.md the directions, author/README.md how to write a pack, author/rules.md the conditions
    of `query`, and author/reference.md every key of a pack.
    """
    if page not in pages():
        raise InputError(
            f"there is no page {page!r}; use one of {', '.join(pages())}" if pages() else MISSING
        )
    text, end = pages()[page], start + MAX_CHARACTERS
    return Page(text=text[start:end], next_start=end if end < len(text) else None)
