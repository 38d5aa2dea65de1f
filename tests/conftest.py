"""Runs the real services for the tests that are written in Python."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parent.parent
ADDRESSES = ("TROUPE_WORLD__LISTEN", "TROUPE_WORLD__TELNET", "TROUPE_BRIDGE__LISTEN", "TROUPE_BRIDGE__WEB")
START_S = 60
STOP_S = 15


@dataclass(frozen=True)
class Troupe:
    """One `troupe run`. Its addresses are `host:port`, and are read afresh, as a service may restart."""

    binary: Path
    data: Path
    ready_file: Path

    @property
    def world(self) -> str:
        return str(self._roster()["world"])

    @property
    def web(self) -> str:
        return str(self._roster()["web"])

    @property
    def bridge(self) -> str:
        return str(self._roster()["bridge"])

    @property
    def telnet(self) -> str:
        return str(self._roster()["telnet"])

    @property
    def pids(self) -> dict[str, Any]:
        return dict(self._roster()["pids"])

    def story(self, *flags: str) -> list[dict[str, Any]]:
        """The events so far."""
        command = [str(self.binary), "export", "--data", str(self.data), *flags]
        lines = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
        return [json.loads(line) for line in lines.splitlines()]

    def status(self, *args: str) -> str:
        command = [str(self.binary), "status", "--world", self.world, *args]
        return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8").stdout

    def until(self, what: str, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + START_S
        while not holds():
            assert time.monotonic() < deadline, f"Gave up waiting until {what}."
            time.sleep(0.05)

    def _roster(self) -> Any:
        return json.loads(self.ready_file.read_text())


@pytest.fixture(scope="session")
def binary() -> Path:
    path = Path(os.environ.get("BINARY_UNDER_TEST", ROOT / "target/debug/troupe")).resolve()
    if not path.is_file():
        pytest.fail(f"There is no {path}. Run `cargo build`, or set BINARY_UNDER_TEST.", pytrace=False)
    return path


@pytest.fixture
def troupe(binary: Path, tmp_path: Path) -> Iterator[Callable[..., Troupe]]:
    """Starts a world, as in `troupe("playground", "--tick-ms=200")`. Its log is shown if the test fails."""
    with ExitStack() as running:

        def start(world: str | Path, *args: str) -> Troupe:
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=tmp_path))
            run = Troupe(binary, folder / "data", folder / "ready.json")
            files = ["--data", str(run.data), "--ready-file", str(run.ready_file)]
            process = subprocess.Popen(
                [str(binary), "run", str(world), *args, "--headless", *files],
                cwd=folder,
                env=os.environ | dict.fromkeys(ADDRESSES, "127.0.0.1:0"),
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
            running.callback(stop, process)
            deadline = time.monotonic() + START_S
            while not run.ready_file.exists():
                assert process.poll() is None, f"troupe run ended with status {process.returncode}"
                assert time.monotonic() < deadline, f"troupe run was not ready in {START_S} s"
                time.sleep(0.02)
            return run

        yield start


def stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(STOP_S)
    finally:
        # Its group, so that a supervisor that hangs leaves no service behind.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
