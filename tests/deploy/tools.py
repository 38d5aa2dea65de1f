"""Running programs, and waiting."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "deploy/helm/troupe"
ALERTS = CHART / "files/alerts.yaml"
DASHBOARD = CHART / "files/dashboard.json"
WAIT_S = 90

T = TypeVar("T")


class Failed(Exception):
    """A program ended badly. The message has all that it printed."""


def run(*command: object, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, env=env, capture_output=True, encoding="utf-8", timeout=300)
    if done.returncode:
        raise Failed(f"{' '.join(words)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def until(what: str, look: Callable[[], T], good: Callable[[T], object] = bool) -> T:
    """What `look` gives, once it is good. A program or a request that fails is tried again."""
    deadline = time.monotonic() + WAIT_S
    while True:
        seen: object
        try:
            if good(seen := look()):
                return seen
        except (Failed, OSError) as error:
            seen = error
        assert time.monotonic() < deadline, f"waited {WAIT_S} s for {what}, and last saw {seen}"
        time.sleep(0.25)


def fetch(request: str | Request, tls: Any = None) -> bytes:
    with build_opener(ProxyHandler({}), HTTPSHandler(context=tls)).open(request, timeout=10) as response:
        return response.read()


def inspect(*containers: str) -> list[Any]:
    return json.loads(run("docker", "inspect", *containers))


def spread(status: Any, agents: int) -> bool:
    """Whether `troupe status` shows everybody played, and each of so many agents playing somebody."""
    hosts = {member["host"] for member in status["cast"]}
    return len(hosts) == agents and hosts == {host["name"] for host in status["hosts"]}
