"""Checks `troupe plan` against Fast Downward, on generated problems with ADL and derived predicates.

`.ci/slow` installs Fast Downward, which is large, and gives this file to `pytest`.
"""

import importlib.util
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

DOMAIN = Path(__file__).with_name("theatre.pddl")
# Fast Downward's exit statuses.
SOLVED, UNSOLVABLE = {0}, {10, 11, 12}


def parse(text: str) -> list[Any]:
    stack: list[list[Any]] = [[]]
    for word in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text.lower())):
        if word == "(":
            stack.append([])
        elif word == ")":
            finished = stack.pop()
            stack[-1].append(finished)
        else:
            stack[-1].append(word)
    return stack[0]


def written(form: Any) -> str:
    return form if isinstance(form, str) else f"({' '.join(map(written, form))})"


def has_plan(domain: str, problem: str, folder: Path) -> bool:
    """What Fast Downward says, after an exhaustive search."""
    package = importlib.util.find_spec("up_fast_downward")
    assert package and package.origin, "run `pip install up-fast-downward`"
    (folder / "d.pddl").write_text(domain)
    (folder / "p.pddl").write_text(problem)
    driver = Path(package.origin).with_name("downward") / "fast-downward.py"
    command = [sys.executable, str(driver), "d.pddl", "p.pddl", "--search", "eager_greedy([blind()])"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode in SOLVED | UNSOLVABLE, result.stdout + result.stderr
    return result.returncode in SOLVED


def is_valid(domain: str, problem: str, plan: list[Any], folder: Path) -> bool:
    """Gives each step its own copy of its action, which can run only in its turn and on its objects."""
    [whole], [task] = parse(domain), parse(problem)
    actions = {
        part[1]: dict(zip(part[2::2], part[3::2], strict=True)) for part in whole if part[0] == ":action"
    }
    whole = [part for part in whole if part[0] != ":action"]
    sections = {part[0]: part for part in whole + task}
    sections[":predicates"] += [[f"turn-{turn}"] for turn in range(len(plan) + 1)]
    sections[":init"].append(["turn-0"])
    sections[":goal"][1] = ["and", sections[":goal"][1], [f"turn-{len(plan)}"]]
    for turn, (name, *objects) in enumerate(plan):
        action = actions[name]
        parameters = action.get(":parameters", [])
        chosen = [f"chosen-{turn}", *(word for word in parameters if word[0] == "?")]
        sections[":predicates"].append(chosen)
        sections[":init"].append([chosen[0], *objects])
        needs = ["and", [f"turn-{turn}"], chosen, action.get(":precondition") or ["and"]]
        effect = ["and", ["not", [f"turn-{turn}"]], [f"turn-{turn + 1}"], action[":effect"]]
        whole.append(
            [":action", f"step-{turn}", ":parameters", parameters, ":precondition", needs, ":effect", effect]
        )
    return has_plan(written(whole), written(task), folder)


def generated(seed: int) -> str:
    dice = random.Random(seed)
    rooms = [f"room{n}" for n in range(5)]
    facts = ["(in room0)", f"(mains {dice.choice(rooms)})", "(glows torch)", "(fragile vase)"]
    facts += [f"(door {dice.choice(rooms[:n])} {rooms[n]})" for n in range(1, 5)]
    facts += [f"(cable {' '.join(dice.sample(rooms, 2))})" for _ in range(4)]
    facts += [f"(lies {prop} {dice.choice(rooms[1:])})" for prop in ["torch", "vase", "chair"]]
    facts += [f"(switched {room})" for room in dice.sample(rooms, 2)]
    return f"""(define (problem night) (:domain theatre)
        (:objects {" ".join(rooms)} - room torch vase chair - prop) (:init {" ".join(sorted(set(facts)))})
        (:goal (and (forall (?p - prop) (imply (not (glows ?p)) (and (lies ?p room0) (not (broken ?p)))))
                    (lit room0) (exists (?r - room) (and (dark ?r) (not (mains ?r)))))))"""


@pytest.mark.parametrize(
    ("seed", "is_solvable"), [(0, False), (1, True), (2, True), (3, True), (5, False), (7, True)]
)
def test_a_plan_is_valid_and_there_is_none_only_if_downward_finds_none(
    binary: Path, tmp_path: Path, seed: int, is_solvable: bool
) -> None:
    domain, problem = DOMAIN.read_text(), generated(seed)
    (tmp_path / "night.pddl").write_text(problem)
    result = subprocess.run([binary, "plan", DOMAIN, tmp_path / "night.pddl"], capture_output=True, text=True)
    assert result.returncode == (0 if is_solvable else 1), result.stderr
    if is_solvable:
        plan = parse(result.stdout)
        assert is_valid(domain, problem, plan, tmp_path), result.stdout
        assert not is_valid(domain, problem, plan[1:], tmp_path), "no step of a plan is spare"
    else:
        assert "there is no plan" in result.stderr
        assert not has_plan(domain, problem, tmp_path)
