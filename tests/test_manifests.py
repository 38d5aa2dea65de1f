"""Checks that Cargo runs every test that is written."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MEMBERS = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["members"]
UNIT_TEST = re.compile(r"#\[(tokio::)?test\b")
DOC_TEST = re.compile(r"^ *//[/!] ```(rust)?\n *//[/!] \S", re.MULTILINE)


@pytest.mark.parametrize("member", MEMBERS)
@pytest.mark.parametrize(("key", "test"), [("test", UNIT_TEST), ("doctest", DOC_TEST)])
def test_a_crate_whose_harness_is_switched_off_has_no_tests(member, key, test):
    library = tomllib.loads((ROOT / member / "Cargo.toml").read_text()).get("lib", {})
    sources = (ROOT / member / "src").rglob("*.rs")
    with_tests = [path.name for path in sources if test.search(path.read_text(encoding="utf-8"))]
    assert library.get(key, True) or not with_tests, f"remove `{key} = false` from {member}/Cargo.toml"
