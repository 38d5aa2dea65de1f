"""What the tests of the Python package share. They use the package that is installed."""

import json
import subprocess

import pytest


@pytest.fixture
def command(binary, tmp_path):
    """Runs the `troupe` binary, and returns what it prints."""

    def run(*args):
        done = subprocess.run([binary, *map(str, args)], cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def simulated(command):
    """The events of `troupe sim`."""
    return lambda *args: [json.loads(line) for line in command("sim", *args, "--format=jsonl").splitlines()]
