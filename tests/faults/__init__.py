"""Breaks a deployment in containers, and checks the promises. See docs/contributor/README.md."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DRILL = Path(__file__).resolve().parent / "drill"
# Those who count, and answer prompts.
CAST = ("ann", "bob", "cat", "dan", "eve", "fox")
DRIVEN = "ivy"
TYPIST = "tam"
