"""Runs an experiment in which outside minds play a character."""

import csv
import json
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.usefixtures("outside")

PROMPT = """
from troupe_client import Settings, Term, turns

for count, turn in enumerate(turns(Settings.from_args())):
    if count == 0:
        turn.do(Term("say", "Here."), reason="it was asked to")
"""

# It takes its first turn, and never answers.
STUCK = """
import threading
from troupe_client import Settings, turns

for turn in turns(Settings.from_args()):
    threading.Event().wait()
"""

EXPERIMENT = """
world = "pyramid"
ticks = 6
seeds = 1
condition.ours = {{}}
condition.prompt = {{ mind.harker = {prompt}, turn_ms = 60_000 }}
condition.stuck = {{ mind.harker = {stuck}, turn_ms = 50 }}
measure.spoke.count = "said(harker, here), event_source(outside)"
"""


def test_a_minds_acts_are_measured_its_misses_are_counted_and_an_edit_to_it_is_noticed(binary, tmp_path):
    def experiment():
        return subprocess.run(
            [binary, "experiment", "minds.toml"], cwd=tmp_path, capture_output=True, text=True
        )

    programs = {"prompt": PROMPT, "stuck": STUCK}
    for name, program in programs.items():
        (tmp_path / f"{name}.py").write_text(program)
    commands = {name: json.dumps(shlex.join([sys.executable, f"{name}.py"])) for name in programs}
    (tmp_path / "minds.toml").write_text(EXPERIMENT.format(**commands))
    done = experiment()
    assert done.returncode == 0, done.stderr

    with (tmp_path / "minds-results/results.csv").open() as table:
        rows = {
            row["condition"]: (int(row["value"]), int(row["missed_turns"])) for row in csv.DictReader(table)
        }
    assert (rows["ours"], rows["prompt"]) == ((0, 0), (1, 0))
    assert rows["stuck"][0] == 0
    assert rows["stuck"][1] >= 5
    assert "missed turns" in done.stdout

    (tmp_path / "prompt.py").write_text(PROMPT.replace("Here", "There"))
    assert "prompt: prompt.py has changed" in experiment().stderr
