"""What the tests of outside minds share."""

import json
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 180


@dataclass
class Simulated:
    status: int
    output: str
    errors: str

    @property
    def story(self):
        assert self.status == 0, self.errors
        return [json.loads(line) for line in self.output.splitlines()]


@pytest.fixture
def outside(monkeypatch) -> Iterator[None]:
    """Lets programs import the client, and fails a test whose next turn never comes."""

    def give_up(*_):
        pytest.fail(f"The test was not over in {PATIENCE_S} s.")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in [name for name in os.environ if name.startswith(("MIND_", "MODEL_"))]:
        monkeypatch.delenv(name)
    before = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(PATIENCE_S)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


@pytest.fixture
def simulate(binary, tmp_path, outside):
    """Runs `troupe sim`, with a Python program as one character's mind."""

    def run(world, character, program, *args, script="", turn_ms=60_000, **variables):
        (tmp_path / "script").write_text(script)
        mind = f"{character}={shlex.join([sys.executable, str(program)])}"
        command = [binary, "sim", world, "--mind", mind, f"--turn-ms={turn_ms}", "--script=script", *args]
        done = subprocess.run(
            [*command, "--format=jsonl"],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
        )
        return Simulated(done.returncode, done.stdout, done.stderr)

    return run
