"""Checks that the Markdown pages link to things that exist, and that a reader can find every page."""

import posixpath
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "tests/release/"
FENCE = re.compile(r"^ *(`{3,}).*?^ *\1$", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"`[^`]*`")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)", re.MULTILINE)
HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)
MANUAL_PATH = re.compile(r"\bdocs/[\w/-]+\.md\b")

# Each file's text, by its path from the repository's root.
Files = dict[str, str]


@pytest.fixture(scope="module")
def files() -> Files:
    """The tracked files, less the data that releases stored."""
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    return {
        path: (ROOT / path).read_text(encoding="utf-8", errors="replace")
        for path in listed
        if (ROOT / path).is_file() and not re.match(rf"{RELEASE}\d", path)
    }


def pages(files: Files) -> list[str]:
    return [path for path in files if path.endswith(".md")]


def links(files: Files, page: str) -> Iterator[tuple[str, str]]:
    """The path from the root, and the anchor, of each relative link on a page."""
    for inline, reference in LINK.findall(CODE.sub("", FENCE.sub("", files[page]))):
        url = urlsplit(inline or reference)
        if not url.scheme:
            path = posixpath.join(posixpath.dirname(page), unquote(url.path)) if url.path else page
            yield posixpath.normpath(path), url.fragment


def anchors(text: str) -> set[str]:
    """The anchors that GitHub gives a page's headings. It numbers those that repeat."""
    headings = HEADING.findall(FENCE.sub("", text))
    slugs = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def broken_links(files: Files) -> list[str]:
    folders = {str(folder) for path in files for folder in PurePosixPath(path).parents}
    broken = []
    for page in pages(files):
        for path, anchor in links(files, page):
            if path not in files and path not in folders:
                broken.append(f"{page}: {path}")
            elif anchor and anchor not in anchors(files.get(path, "")):
                broken.append(f"{page}: {path}#{anchor}")
    return broken


def unreachable_pages(files: Files) -> list[str]:
    unseen, queue = set(pages(files)), ["README.md"]
    while queue:
        page = queue.pop()
        if page in unseen:
            unseen.remove(page)
            queue.extend(path for path, _ in links(files, page))
    return sorted(unseen)


def missing_manual_paths(files: Files) -> list[str]:
    # A release's files name the pages of that release's manual.
    return [
        f"{path}: {named}"
        for path, text in files.items()
        if not path.startswith(RELEASE)
        for named in MANUAL_PATH.findall(text)
        if named not in files
    ]


def test_every_link_leads_somewhere(files: Files) -> None:
    assert broken_links(files) == []


def test_every_page_can_be_reached_from_the_readme(files: Files) -> None:
    assert unreachable_pages(files) == []


def test_every_named_page_of_the_manual_exists(files: Files) -> None:
    assert missing_manual_paths(files) == []


def test_each_check_finds_its_fault() -> None:
    # Joined here, so that this file does not itself name a missing page.
    gone = posixpath.join("docs", "gone.md")
    files = {
        "README.md": "[good](guide/a.md#whats-new-1) [folder](guide) [web](https://example.org) `[code](x)`",
        "guide/a.md": "# What's new\n## What's new\n```sh\n# comment\n```\n[file](b.md) [anchor](#comment)",
        "orphan.md": "[home](README.md)",
        "main.rs": f"// See {gone}.",
    }
    assert broken_links(files) == ["guide/a.md: guide/b.md", "guide/a.md: guide/a.md#comment"]
    assert unreachable_pages(files) == ["orphan.md"]
    assert missing_manual_paths(files) == [f"main.rs: {gone}"]
