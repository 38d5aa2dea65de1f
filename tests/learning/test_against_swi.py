"""Checks `troupe learn` against SWI-Prolog, on generated programs."""

import random
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pytest

JUDGE = Path(__file__).with_name("judge.pl")
SEEDS = 600
# `table` is an operator in SWI-Prolog, and the last needs its quotes.
THINGS = ["a", "table", "'Big box'"]
TERMS = ["X", "X", "X", "Y", "Y", "Y", "Z", "Z", *THINGS]
OVER = ["over(A, B) :- on(A, B)", "over(A, C) :- on(A, B), over(B, C)"]

# Each @ becomes a term, # a predicate of a lower level, $ a number that keeps a variable local,
# and ? another goal.
GOALS = [
    "on(@, @)",
    "in(@, @)",
    "in(@, @)",
    "type(@, mail)",
    "over(@, @)",
    "known(@, @)",
    "#(@, @)",
    "#(@, @)",
    "#(@, _)",
    "(@) = (@)",
    "f(@, @) = f(@, @)",
    "(@) \\= (@)",
    "(@) \\== (@)",
    "member(@, [a, @])",
    "size(@, N$), M$ is (N$ - -4) mod 3 * 2, M$ >= 2",
    "size(@, N$), N$ // 2 =\\= -1",
    "\\+ #(@, @)",
    "\\+ #(@, _)",
    "\\+ (?, ?)",
    "\\+ (in(@, L$), #(L$, @))",
    "(? ; ?)",
]


@dataclass
class Case:
    theory: list[str]
    worlds: list[list[str]]
    example: str

    def text(self) -> str:
        return ":- operational(size/2).\n" + "".join(f"{c}.\n" for c in self.theory + self.worlds[0])

    def judged(self, printed: str) -> str:
        """The case for the judge, with what `troupe learn --proof` printed."""
        outcome = "failed"
        if printed:
            rule, *proof = printed.splitlines()
            steps = [f"{(len(line) - len(line.lstrip('% '))) // 2 - 1}-({line[2:]})" for line in proof]
            outcome = f"learned(({rule.removesuffix('.')}), {apart(steps)})"
        worlds = ", ".join(map(apart, self.worlds))
        return f"case({apart(self.theory)}, [{worlds}], {self.example}, {apart(pairs('p2'))}, {outcome}).\n"


def apart(terms: list[str]) -> str:
    """A Prolog list. Terms may share variables in it, as the judge takes each alone."""
    return "[" + ", ".join(f"({term})" for term in terms) + "]"


def pairs(name: str, values: list[str] = THINGS) -> list[str]:
    return [f"{name}({thing}, {value})" for thing, value in product(THINGS, values)]


def generate(seed: int) -> Case:
    dice = random.Random(seed)

    def some(facts: list[str]) -> list[str]:
        return dice.sample(facts, dice.randint(len(facts) // 3, len(facts) * 2 // 3))

    def fill(template: str, level: int) -> str:
        local = str(dice.randrange(10**6))
        holes = {
            "@": lambda: dice.choice(TERMS),
            "#": lambda: f"p{dice.randrange(level)}" if level else "known",
            "$": lambda: local,
            "?": lambda: fill(dice.choice(GOALS), level),
        }
        return re.sub("[@#$?]", lambda hole: holes[hole[0]](), template)

    def world() -> list[str]:
        # A stack, so that `over` ends.
        stack = dice.sample(THINGS, 3)
        on = [f"on({stack[0]}, {stack[1]})", f"on({stack[1]}, {stack[2]})"]
        return on + some(pairs("in")) + some(pairs("type", ["mail"])) + some(pairs("size", ["-3", "1", "2"]))

    theory = OVER + some(pairs("known"))
    for level in [0, 0, 1, 1, 2, 2, 2]:
        head = dice.choice(["(X, Y)", "(X, Y)", "(X, Y)", "(@, @)"])
        body = dice.choice(["?", "?, ?", "in(X, Z), ?", "in(Y, Z), ?, ?", "#(X, Z), ?"])
        theory.append(fill(f"p{level}{head} :- {body}", level))
    return Case(theory, [world() for _ in range(4)], dice.choice(pairs("p2")))


def verdicts(cases: list[str]) -> list[str]:
    if not shutil.which("swipl"):
        pytest.fail("There is no swipl. Install Debian's swi-prolog-nox.", pytrace=False)
    judge = subprocess.run(
        ["swipl", JUDGE], input="".join(cases), capture_output=True, text=True, timeout=300
    )
    assert (judge.returncode, judge.stderr) == (0, "")
    return judge.stdout.splitlines()


def test_swi_agrees_on_provability_the_steps_and_the_rule(binary: Path, tmp_path: Path) -> None:
    file = tmp_path / "program.pl"
    statuses: Counter[int] = Counter()
    cases, proved = {}, []
    for seed in range(SEEDS):
        case = generate(seed)
        file.write_text(case.text())
        command = [binary, "learn", file, case.example, "--proof"]
        learn = subprocess.run(command, capture_output=True, text=True, timeout=60)
        if "nothing was generalised" in learn.stderr:
            # The example was proved, and there is no rule to judge.
            assert (learn.returncode, learn.stdout) == (1, ""), f"seed {seed}"
            proved.append(case.judged(""))
            continue
        statuses[learn.returncode] += 1
        if learn.returncode in (0, 1):
            cases[seed] = case.judged(learn.stdout)
        else:
            assert re.search("has no value|is recursive", learn.stderr), f"seed {seed}: {learn.stderr}"
    for (seed, case), verdict in zip(cases.items(), verdicts(list(cases.values())), strict=True):
        assert verdict == "ok", f"seed {seed}: {case}"
    assert set(verdicts(proved)) == {"provable"}
    # Refusing everything would leave nothing to disagree with.
    assert statuses[0] > SEEDS // 4 and statuses[1] > SEEDS // 10, statuses


def test_the_judge_finds_each_kind_of_fault() -> None:
    theory = ["p2(X, Y) :- in(X, Y), type(X, mail)"]
    worlds = [["in(a, a)", "type(a, mail)"], ["in(a, a)"]]
    good, bad = Case(theory, worlds, "p2(a, a)"), Case(theory, worlds, "p2(a, table)")
    rule, proof = f"{theory[0]}.\n", "% p2(a, a)\n%   in(a, a)\n%   type(a, mail)\n"
    cases = {
        "ok": good.judged(rule + proof),
        "provable": good.judged(""),
        "not_provable": bad.judged(rule + proof),
        "other_proof": good.judged(rule + proof.replace("  type", "    type")),
        "misses_its_example": good.judged("p2(X, Y) :- on(X, Y).\n" + proof),
        "unsound": good.judged("p2(X, Y) :- in(X, Y).\n" + proof),
    }
    assert [verdict.partition("(")[0] for verdict in verdicts(list(cases.values()))] == list(cases)
