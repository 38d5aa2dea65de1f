"""Shows that the checker can fail, by running the fault test on a Troupe with a safeguard taken out."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import ROOT
from .docker import packed
from .schedule import DECK
from .trial import trial

CORE = "world-service/world/src"


@dataclass(frozen=True)
class Mutant:
    # Each a file, the text that it has once, and what takes its place.
    edits: list[tuple[str, str, str]]
    promise: str
    # Each of these must be in a breach of that promise.
    signs: list[str]


MUTANTS = {
    "fencing": Mutant(
        edits=[
            (
                f"{CORE}/links/leases.rs",
                "host.key == pass.key && self.epoch(&pass.character) == pass.epoch",
                "true",
            ),
        ],
        promise="Fenced",
        signs=["acted under epoch", "under the old pass"],
    ),
    "deduplication": Mutant(
        edits=[
            (f"{CORE}/links/players.rs", "(1..=old.last_number).contains(&line.number)", "false"),
            (f"{CORE}/links/acts.rs", ".find(|receipt| receipt.number == number)", ".find(|_| false)"),
            (f"{CORE}/links/acts.rs", "number <= receipts.back().map_or(0, |last| last.number)", "false"),
            (
                f"{CORE}/links/directors.rs",
                ".repeated(&request.director, request.number)",
                ".repeated(&request.director, 0)",
            ),
        ],
        promise="Once",
        signs=["line ", "command ", "direction "],
    ),
}


def mutate(mutant: Mutant, source: Path) -> dict[str, str]:
    """The new text of each file that changes."""
    texts = {path: (source / path).read_text() for path, _, _ in mutant.edits}
    for path, old, new in mutant.edits:
        if (times := texts[path].count(old)) != 1:
            raise LookupError(
                f"{path} has `{old}` {times} times, and not once. Update {Path(__file__).name}."
            )
        texts[path] = texts[path].replace(old, new)
    return texts


async def prove(names: list[str], seed: int, target: Path | None) -> bool:
    """Says whether the checker named the right promise for every mutant."""
    caught = []
    with tempfile.TemporaryDirectory(prefix="troupe-mutant-") as folder:
        source = Path(folder)
        commit = subprocess.run(["git", "archive", "HEAD"], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        # With fresh times, or cargo could take an earlier mutant's build for this one's.
        subprocess.run(["tar", "--extract", "--touch"], cwd=source, check=True, input=commit.stdout)
        for name in names:
            mutant = MUTANTS[name]
            async with packed(build(mutant, source, target or source / "target")) as built:
                verdict = await trial(built, seed, len(DECK))
            breaches = verdict.broken.get(mutant.promise, [])
            caught.append(all(any(sign in breach for breach in breaches) for sign in mutant.signs))
            print(verdict.report)
            print(
                f"Without {name}: {'caught' if caught[-1] else 'NOT CAUGHT'} as a breach of {mutant.promise}."
            )
    return all(caught)


def build(mutant: Mutant, source: Path, target: Path) -> Path:
    """Leaves `source` as it was."""
    target = target.resolve()
    changed = mutate(mutant, source)
    originals = {path: (source / path).read_text() for path in changed}
    for path, text in changed.items():
        (source / path).write_text(text)
    # Never the usual target folder, where a mutant could be taken for the real thing.
    command = ["cargo", "build", "--locked", "--quiet", "--package=troupe", f"--target-dir={target}"]
    subprocess.run(command, cwd=source, check=True)
    for path, text in originals.items():
        (source / path).write_text(text)
    return target / "debug/troupe"
