"""The Python client's promises, against the real services."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import grpc
import pytest

from troupe_client import Act, Refusal, Rejected, Settings, Term, Unreachable, Var, turns, wire
from troupe_client.settings import is_loopback

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.usefixtures("outside")

YARD = """
format = 1
start = "yard"
place.yard = { look = "Cobbles.", exits.north = "barn" }
place.barn = { look = "Straw.", exits.south = "yard" }
thing.pail = { in = "yard", look = "Dented.", known = "it leaks" }
cast.nan.pace = 2
action.toll = { typed = "toll {Times:number}", tell = "{actor} {toll} the bell: {Times}.", takes_ms = 40000 }
"""


@pytest.fixture
def yard(tmp_path):
    (tmp_path / "yard").mkdir()
    (tmp_path / "yard/world.toml").write_text(YARD)
    return tmp_path / "yard"


def settings(run, **more):
    return replace(Settings("nan", run.world, run.bridge), **more)


def act(turn, words):
    return next(act for act in turn.acts if act.words == words)


def tolls(run):
    return [event["args"] for event in run.story() if event["act"] == "toll"]


def test_a_choice_is_handed_back_with_its_meaning_and_is_answered(troupe, yard):
    extra = 'cast.tom = {}\nsaying.ask_wellbeing = { label = "fragen", words = "Wie geht es?" }\n'
    (yard / "world.toml").write_text(YARD + extra)
    run = troupe(yard, "--tick-ms=50")
    with closing(turns(settings(run))) as mind:
        turn = next(mind)
        take, toll = turn.choice("take(pail)"), turn.choice("toll(Times)")
        assert (take.label, take.kind, take.blanks, toll.blanks) == ("take the pail", "do", (), ("Times",))
        assert not [choice for choice in turn.choices if "nan" in choice.id]
        with pytest.raises(ValueError, match=r"not a choice now. The nearest of \d+ are: take\(pail\)"):
            turn.choice("take(pale)")
        with pytest.raises(ValueError, match="has 1 to fill in"):
            turn.do(toll)
        turn.do(turn.choice("ask_wellbeing(tom)"))
        turn = next(turn for turn in mind if any(event.get("answers") for event in run.story()))
        turn.do(toll.fill(3))
        next(mind)
    asked = next(event for event in run.story() if "Wie geht es?" in event["text"])
    assert (asked["intent"], asked["source"]) == ("ask_wellbeing", "outside")
    assert any(event.get("answers") == asked["seq"] and event["actor"] == "tom" for event in run.story())
    assert tolls(run) == [["3"]]


def test_turns_tell_the_place_the_facts_the_answers_and_why_an_act_was_refused(troupe, yard):
    run = troupe(yard, "--tick-ms=50")
    pail_is_here = Term("in", Term("pail"), Term("yard"))
    with closing(turns(settings(run))) as mind:
        first = next(mind)
        assert first.look == "Yard\nCobbles.\nYou see a pail.\nExits: north.\nYou are carrying nothing."
        assert (first.sights["pail"].text, first.sheet["pace"]) == ("Dented.", 2)
        assert pail_is_here in first.facts
        first.do(Term("drop", Term("pail")), reason="to be rid of it")
        first.ask(Term("about", Term("pail")))
        with pytest.raises(ValueError, match="a turn has one act"):
            first.do(Term("wait"), reason="")

        turn = next(mind)
        assert turn.refusal == Refusal(Term("drop", Term("pail")), "You are not carrying the pail.")
        assert [str(known.what) for known in turn.answers[Term("about", Term("pail"))]] == [
            'fact(pail, "it leaks")'
        ]
        with pytest.raises(ValueError, match="is over"):
            first.ask(Term("about", Term("pail")))
        turn.do(act(turn, "go north"), reason="é" * 5000, mood={"happy": 30})

        turn = next(mind)
        assert (turn.place, turn.narration, turn.refusal, turn.answers) == (
            "barn",
            "Nan goes north.",
            None,
            {},
        )
        assert pail_is_here not in turn.facts
    went = next(event for event in run.story() if event.get("source") == "outside" and event["act"] == "go")
    assert (went["reason"], went["mood"]) == ("é" * 2048, {"happy": 30})


def test_once_a_command_that_was_lost_is_done_though_troupes_mind_has_acted_meanwhile(troupe, yard):
    run = troupe(yard, "--tick-ms=50")
    with closing(turns(settings(run))) as mind:
        turn = next(mind)
        told = len(run.story())
        os.kill(run.pids["world"], signal.SIGKILL)
        run.until("Troupe's mind acts", lambda: len(run.story()) > told + 1)
        turn.do(act(turn, "toll TIMES").fill(1), reason="into a dead link")
        turn = next(mind)
        assert turn.refusal is None
        assert "Nan tolls the bell: 1." in turn.narration
    assert tolls(run) == [["1"]]


@pytest.mark.parametrize("service", ["world", "bridge"])
def test_once_a_command_whose_outcome_was_lost_is_not_done_again(troupe, yard, service):
    run = troupe(yard, "--tick-ms=50")

    def kill_in_mid_act():
        run.until("the bell tolls", lambda: tolls(run))
        os.kill(run.pids[service], signal.SIGKILL)

    killer, doomed = threading.Thread(target=kill_in_mid_act), run.pids[service]
    with closing(turns(settings(run))) as mind:
        next(mind).do(Term("toll", 1), reason="a long act")
        killer.start()
        turn = next(mind)
        killer.join()
        run.until("it is back", lambda: run.pids[service] != doomed)
        assert turn.refusal is None
        turn.do(Term("toll", 2), reason="it plays on")
        next(mind)
    assert tolls(run) == [["1"], ["2"]]


LATE = """
import json, subprocess, sys
from troupe_client import Settings, Term, turns

settings = Settings.from_args()

def now():
    status = [{binary!r}, "status", "--json", "--world", settings.world]
    return json.loads(subprocess.run(status, stdout=subprocess.PIPE).stdout)["tick"]

late = None
for count, turn in enumerate(turns(settings)):
    if count == 0:
        while (late := now()) < turn.tick + 3:
            pass
        turn.do(Term("say", "At last."), reason="it took a while")
    elif count == 1:
        print("skipped to", turn.tick, "after", late)
"""


def test_a_late_turn_is_counted_its_act_is_done_once_and_the_program_skips_ahead(simulate, binary, yard):
    program = yard.parent / "late.py"
    program.write_text(LATE.format(binary=str(binary)))
    run = simulate(yard, "nan", program, "--ticks=60", turn_ms=500, PYTHONUNBUFFERED="1")
    [said] = run.story
    tick, late = map(int, re.search(r"skipped to (\d+) after (\d+)", run.errors).groups())
    assert 4 <= late <= said["tick"] < tick
    assert int(re.search(r"nan missed (\d+)", run.errors)[1]) >= 3


# `PyDLL` keeps the interpreter's lock during a call, so grpcio cannot even answer a ping.
GREEDY = """
import ctypes
from troupe_client import Settings, Term, turns

for count, turn in enumerate(turns(Settings.from_args())):
    if count == 0:
        ctypes.PyDLL(None).sleep(7)
        turn.do(Term("say", "At last."), reason="it took a while")
"""


def test_a_program_that_holds_the_interpreters_lock_for_seconds_keeps_its_character(simulate, yard):
    program = yard.parent / "greedy.py"
    program.write_text(GREEDY)
    run = simulate(yard, "nan", program, "--ticks=5")
    assert [event["act"] for event in run.story] == ["say"]
    assert "waiting for" not in run.errors


def test_a_world_that_falls_silent_is_given_up_on(troupe, yard, monkeypatch, caplog):
    monkeypatch.setattr(wire, "SERVICE_SILENCE_S", 1)
    monkeypatch.setattr(wire, "HEARTBEAT_S", 0.1)
    run = troupe(yard, "--tick-ms=50")
    with closing(turns(settings(run))) as mind:
        next(mind).do(Term("toll", 1), reason="into a frozen world")
        os.kill(run.pids["world"], signal.SIGSTOP)
        next(mind)
    assert "it was silent for 3 s" in caplog.text
    assert tolls(run) == [["1"]]


def test_every_address_of_a_name_is_tried(troupe, binary, yard, tmp_path, monkeypatch):
    subprocess.run([binary, "keys", "worlds.test"], cwd=tmp_path, check=True)
    keys = tmp_path / "keys"
    run = troupe(yard, "--tick-ms=50", f"--keys={keys}")
    port = int(run.world.rpartition(":")[2])
    check = grpc.unary_unary_rpc_method_handler(lambda *_: b"\x08\x02")
    standby = grpc.server(
        ThreadPoolExecutor(1),
        [grpc.method_handlers_generic_handler("grpc.health.v1.Health", {"Check": check})],
    )
    pair = [(keys / "world" / name).read_bytes() for name in ("tls.key", "tls.crt")]
    standby.add_secure_port(f"127.0.0.2:{port}", grpc.ssl_server_credentials([pair]))
    standby.start()

    def resolve(host, *_, **__):
        hosts = ["127.0.0.3", "127.0.0.2", "127.0.0.1"] if host == "worlds.test" else ["127.0.0.1"]
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (ip, 0)) for ip in hosts]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    named = settings(run, world=f"worlds.test:{port}", keys=keys, patience_s=0)
    with socket.create_server(("127.0.0.3", port)), closing(turns(named)) as mind:
        assert next(mind).place == "yard"
    with pytest.raises(Unreachable, match=r"other\.test"):
        next(turns(replace(named, world=f"other.test:{port}")))
    standby.stop(None)


def test_the_manuals_program_runs(simulate, tmp_path):
    program = re.search(r"```python\n(.*?)```", (ROOT / "docs/lab/own-minds.md").read_text(), re.DOTALL)[1]
    (tmp_path / "mind.py").write_text(program)
    run = simulate("pyramid", "harker", tmp_path / "mind.py", "--ticks=20")
    pushes = [event for event in run.story if event["act"] == "push"]
    assert len(pushes) > 3
    assert {event["source"] for event in pushes} == {"outside"}


def test_keys_let_an_agent_in_and_nobody_else(troupe, binary, yard, tmp_path):
    def make(*args):
        subprocess.run([binary, *args], cwd=tmp_path, check=True)

    make("keys", "127.0.0.1")
    make("token", "agent", "--name=kim", "--only=tom")
    keys = tmp_path / "keys"
    run = troupe(yard, "--tick-ms=50", f"--keys={keys}")
    # As an editor on Windows would leave it.
    (tmp_path / "copy").mkdir()
    for name in ("ca.crt", "token"):
        text = (keys / "agent" / name).read_text().replace("\n", "\r\n")
        (tmp_path / "copy" / name).write_bytes(text.encode("utf-8-sig"))
    for folder in (keys, tmp_path / "copy"):
        with closing(turns(settings(run, keys=folder))) as mind:
            assert next(mind).place == "yard"
        run.until("Nan is given back", lambda: f":{os.getpid()}" not in run.status(f"--keys={keys}"))
    for folder, why in [
        (keys / "player", "player"),
        (keys / "kim", "is only for tom"),
        (tmp_path, "ca.crt: No such file"),
    ]:
        with pytest.raises(Rejected, match=why):
            next(turns(settings(run, keys=folder)))
    with pytest.raises(Unreachable, match="does it need --keys"):
        next(turns(settings(run, patience_s=0)))


def test_mistakes_are_named(troupe, yard):
    run = troupe(yard, "--tick-ms=50")
    with pytest.raises(Rejected, match=r"nam.*nan"):
        next(turns(settings(run, character="nam")))
    with pytest.raises(Rejected, match=f"the world at {run.bridge}: something else answers"):
        next(turns(settings(run, world=run.bridge)))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(Unreachable, match=f"gave up after 0.3 s on the world at {address}"):
            next(turns(settings(run, world=address, patience_s=0.3)))
        with closing(turns(settings(run, world=f"{address},{run.world}"))) as mind:
            assert next(mind).me == "nan"
            with pytest.raises(Rejected, match=r"nan.*host"):
                next(turns(settings(run)))


def test_the_loop_ends_when_an_operator_drains_it(troupe, binary, yard):
    run = troupe(yard, "--tick-ms=50")
    with closing(turns(settings(run))) as mind:
        next(mind)
        [host] = [member["host"] for member in json.loads(run.status("--json"))["cast"]]
        with subprocess.Popen([binary, "admin", "drain", host, "--world", run.world]) as draining:
            list(mind)
    assert draining.returncode == 0
    assert json.loads(run.status("--json"))["cast"][0]["host"] not in (None, host)


def test_flags_win_over_variables_and_bad_ones_are_refused(monkeypatch, capsys):
    for name, value in {"CHARACTER": "nan", "WORLD": "[::1]:1", "BRIDGE": "localhost:2", "SEED": "9"}.items():
        monkeypatch.setenv(f"MIND_{name}", value)
    assert Settings.from_args(["--character=tom"]) == Settings("tom", "[::1]:1", "localhost:2", seed=9)
    for flag, why in [
        ("--world=7411", "is not HOST:PORT"),
        ("--seed=x", "--seed"),
        ("--character=", "name a"),
    ]:
        with pytest.raises(SystemExit, match="2"):
            Settings.from_args([flag])
        assert why in capsys.readouterr().err.splitlines()[-1]
    assert [is_loopback(host) for host in ("127.0.0.9", "localhost", "alpha")] == [True, True, False]


def test_blanks_are_filled_by_their_kind():
    term = Term("mark", Var("Times"), Var("_"), Var("Role"), Var("Words"))
    marking = Act(term, "mark ROLE TIMES WORDS", (), {"Role": "word", "Times": "number", "Words": "text"})
    assert str(marking.fill("Night Porter", "3", 'a "b"')) == r'mark(3, _, night_porter, "a \"b\"")'
    with pytest.raises(ValueError, match=r"TIMES .* is a whole number"):
        marking.fill("cook", "three", "")
    with pytest.raises(ValueError, match="has 3 to fill in"):
        marking.fill()


def test_pip_installs_it_from_its_folder_with_its_types(tmp_path):
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", tmp_path]
    subprocess.run([sys.executable, "-m", "pip", *install, ROOT / "clients/python"], check=True)
    where = [sys.executable, "-c", "import troupe_client; print(troupe_client.__file__)"]
    found = subprocess.run(
        where, env=os.environ | {"PYTHONPATH": str(tmp_path)}, stdout=subprocess.PIPE, text=True
    )
    assert found.stdout.startswith(str(tmp_path))
    assert (tmp_path / "troupe_client/py.typed").exists()
