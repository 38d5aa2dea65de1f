"""The schedule reaches what it claims to, and the mutants still fit the source."""

from pathlib import Path

import pytest

from . import ROOT
from .mutants import MUTANTS, Mutant, mutate
from .schedule import DECK, HARMS, LENGTHS_S, ROLES, SHORT_RUN_SEED, deal


def test_a_seed_decides_the_faults() -> None:
    assert deal(1, 50) == deal(1, 50) != deal(2, 50)
    assert sum(map(len, deal(1, 50))) == 50


def test_the_short_run_reaches_every_kind_of_fault_and_target() -> None:
    rounds = deal(SHORT_RUN_SEED, len(DECK))
    faults = [fault for faults in rounds for fault in faults]
    whole = {(fault.kind, fault.role) for fault in faults if not fault.peer}
    assert whole == {(kind, role) for kind in HARMS for role in ROLES} | {("drain", "agent")}
    assert {fault.peer for fault in faults} == {None, "database", "writer", "bridge"}
    assert {len(faults) for faults in rounds} >= {1, 2}
    (_, under_s), _, (over_s, _) = LENGTHS_S
    for kind in HARMS:
        lengths = [fault.lasts_s for fault in faults if fault.kind == kind]
        assert min(lengths) < under_s and max(lengths) > over_s
    # The hardest case: a writer that wakes, or is still running, after the standby has taken over.
    assert any(
        (first.kind, first.role) == ("freeze", "writer") and first.lasts_s > over_s
        for first, *others in rounds
        if not any(other.role in ("standby", "database") for other in others)
    )


@pytest.mark.parametrize("name", MUTANTS)
def test_a_mutant_still_applies(name: str) -> None:
    changed = mutate(MUTANTS[name], ROOT)
    assert changed and all(text != (ROOT / path).read_text() for path, text in changed.items())


@pytest.mark.parametrize("text", ["moved", "check check"])
def test_a_mutant_that_does_not_apply_is_an_error(text: str, tmp_path: Path) -> None:
    (tmp_path / "file").write_text(text)
    with pytest.raises(LookupError):
        mutate(Mutant([("file", "check", "true")], "Fenced", []), tmp_path)
