"""Runs each example, and the renderer in the manual, against the real services."""

import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
YARD = EXAMPLES / "godot/world"
PATIENCE_S = 120

Event = dict[str, Any]


@dataclass
class Renderer:
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def output(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")

    def until(self, what: str, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not holds():
            assert self.process.poll() is None, f"The renderer ended before {what}."
            assert time.monotonic() < deadline, f"Gave up waiting until {what}."
            time.sleep(0.2)


@pytest.fixture
def render(tmp_path: Path) -> Iterator[Callable[..., Renderer]]:
    """Starts a renderer of a running world. Its output is shown if the test fails."""
    with ExitStack() as running:

        def start(run: Any, *command: str) -> Renderer:
            log = tmp_path / "renderer.log"
            with log.open("wb") as file:
                process = subprocess.Popen([*command, f"ws://{run.web}/ws"], stdout=file, stderr=file)
            renderer = Renderer(process, log)
            running.callback(lambda: print(renderer.output))
            running.callback(process.wait)
            running.callback(process.kill)
            return renderer

        yield start


@pytest.fixture
def python() -> list[str]:
    return [sys.executable, str(EXAMPLES / "python/renderer.py")]


@pytest.fixture(scope="session")
def csharp(tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    demo = tmp_path_factory.mktemp("csharp") / "Demo.exe"
    subprocess.run(["mcs", "-warnaserror", f"-out:{demo}", *EXAMPLES.glob("csharp/*.cs")], check=True)
    return ["mono", str(demo)]


@pytest.fixture
def godot(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> list[str]:
    # Godot would otherwise write under the home folder.
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    return ["godot3-server", "--path", str(EXAMPLES / "godot")]


@pytest.fixture
def manual(tmp_path: Path) -> list[str]:
    page = (ROOT / "docs/integrator/README.md").read_text(encoding="utf-8")
    [code] = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    (tmp_path / "track.py").write_text(code)
    return [sys.executable, str(tmp_path / "track.py")]


def conform(binary: Path, command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run([binary, "conform", "--", *command], capture_output=True, text=True, timeout=300)


def after(story: list[Event], **fields: object) -> list[Event]:
    """The story from the first event with those fields, or nothing if there is none."""
    return next((story[i:] for i, event in enumerate(story) if fields.items() <= event.items()), [])


@pytest.mark.parametrize("example", ["python", "csharp", "godot"])
def test_an_example_conforms(example, binary, request):
    verdict = conform(binary, request.getfixturevalue(example))
    assert verdict.returncode == 0, verdict.stdout + verdict.stderr


@pytest.mark.parametrize("example", ["python", "csharp"])
def test_an_example_drives_the_playground(example, troupe, render, request):
    command = request.getfixturevalue(example)
    run = troupe("playground", "--tick-ms=100", "--seed=1")
    renderer = render(run, *command)

    def story_since_speech() -> list[Event]:
        story, output = run.story(), renderer.output
        shown = [event for event in story if "words" in event and f'"{event["words"]}"' in output]
        return after(story, seq=shown[0]["seq"]) if shown else []

    renderer.until("it shows speech", story_since_speech)
    renderer.until(
        "both have acted five times more",
        lambda: Counter(event["actor"] for event in story_since_speech()) >= Counter(tory=5, scout=5),
    )
    assert "Waiting for" not in renderer.output


def test_the_python_example_is_under_100_lines():
    assert len((EXAMPLES / "python/renderer.py").read_text().splitlines()) < 100


def test_the_manuals_renderer_moves_a_body(binary, troupe, render, manual):
    run = troupe("playground", "--tick-ms=200", "--seed=1", "--set=tory.autonomy=puppet")
    renderer = render(run, *manual)

    def columns() -> set[int]:
        return {line.index("@") for line in renderer.output.splitlines() if "@" in line}

    # The sandpit is 20 paces east, and a pace is 0.7 of a column.
    renderer.until("Tory is drawn in the sandpit", lambda: 14 in columns())
    direct = [binary, "direct", "tory", "--bridge", run.bridge]
    subprocess.run(direct, input=b"go far_hill\n", check=True, timeout=PATIENCE_S)
    renderer.until("Tory is drawn far to the east", lambda: max(columns()) > 50)
    assert len(columns()) > 20


def test_the_godot_pack_has_no_mistakes(binary):
    subprocess.run([binary, "check", YARD], check=True)


def test_the_player_topples_the_crate_and_it_blocks_maud(troupe, render, godot):
    run = troupe(YARD, "--tick-ms=500", "--seed=1")
    game = render(run, *godot, "--autoplay")
    complaint = "I can't get through to the pear tree."
    game.until("Maud says that she is blocked", lambda: after(run.story(), actor="maud", words=complaint))
    game.until(
        "Maud walks somewhere else",
        lambda: after(after(run.story(), words=complaint), actor="maud", act="move"),
    )

    story = run.story()
    assert after(story, act="sprout"), "The game added a sunflower."
    assert after(story, actor="robin", act="wave"), "The game handed in its player's act."
    noticed = {"Were you looking for me, Robin?", "Here comes Robin."}
    assert noticed & {event.get("words") for event in story}, "Somebody saw the player approach."
    assert after(story, actor="maud", act="flinch", args=["robin"]), "Maud felt the player's touch."
    assert after(after(story, act="crash"), actor="maud", source="response", words="What was that crash?")
    assert "maud cannot move to pear_tree: The way is blocked." in game.output
    assert not [event for event in story if event["act"] == "move" and "pear_tree" in event["args"]]

    notes = re.findall(r"^\((Paused|Resumed|Saved|Loaded|The sunflower has gone)", game.output, re.MULTILINE)
    assert list(Counter(notes)) == ["Paused", "Resumed", "Saved", "Loaded", "The sunflower has gone"]
    assert not re.search(r"SCRIPT ERROR|Warning \(|Refused", game.output)
