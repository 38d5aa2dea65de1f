"""The installed wheel needs no Rust and no checkout. `VENV_UNDER_TEST` may name another environment."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

BIN = Path(os.environ.get("VENV_UNDER_TEST", sys.prefix)) / "bin"


@pytest.fixture
def binary():
    """The `troupe` fixture starts this."""
    return BIN / "troupe"


@pytest.fixture(autouse=True)
def bare(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(BIN))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def test_the_command_and_the_package_tell_the_same_village():
    program = "import json, troupe, troupe_client; print(json.dumps(troupe.Sim('village').step(30)))"
    story = json.loads(output("python", "-c", program))
    lines = output("troupe", "sim", "village", "--ticks=30", "--format=jsonl").splitlines()
    assert len(story) > 10 and story == [json.loads(line) for line in lines]


def test_the_command_starts_its_own_services(troupe):
    village = troupe("village", "--tick-ms=100")
    village.until("somebody acts", lambda: any(event["actor"] for event in village.story()))


def test_the_module_is_the_command_too():
    flags = ["sim", "pyramid", "--ticks=20"]
    assert output("python", "-m", "troupe", *flags, "--processes=1") == output("troupe", *flags) != ""
    assert subprocess.run(["python", "-m", "troupe", "sim", "pyramd"]).returncode == 2


def test_ctrl_c_ends_the_command():
    command = ["troupe", "sim", "playground", "--ticks=999999999"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=default_interrupt) as process:
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


def default_interrupt():
    """A shell ignores the signal for what it runs in the background, and children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
