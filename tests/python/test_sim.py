"""`Sim` tells the story that the command does, and a mistake is an exception that leaves it usable."""

import copy
import json
import os
import pickle
import re
import shutil
import signal
import threading
from pathlib import Path

import pandas
import pytest

from troupe import InputError, Sim, TroupeWarning

RELEASE = Path(__file__).resolve().parents[1] / "release/0.1.0"


def test_its_events_are_the_commands_byte_for_byte(command, tmp_path):
    (tmp_path / "visit").write_text("3 ada say héllo\n9 director steve mood anger 80")
    sim = Sim("roommates", 3, ["steve.stance=rude"], tmp_path / "visit")
    events = sim.step(0) + sim.step(25) + sim.step(35)
    lines = "".join(json.dumps(event, separators=(",", ":"), ensure_ascii=False) + "\n" for event in events)
    flags = "--seed=3 --set=steve.stance=rude --script=visit --ticks=60 --format=jsonl"
    assert lines == command("sim", "roommates", *flags.split())
    assert (sim.tick, sim.seed, sim.events()) == (60, 3, events)


def test_ask_and_why_answer_as_the_commands_do(command):
    sim = Sim("roommates", 1)
    sim.step(30)
    for tick in (None, 12):
        where = ["roommates", "--seed=1", f"--tick={tick or 30}"]
        answer = json.loads(command("ask", "jack", "what happened?", *where, "--json"))
        assert sim.ask("Jack", "what happened?", tick=tick) == answer
        assert sim.why("steve", tick=tick) + "\n" == command("why", "steve", *where)
        assert sim.mind("steve", tick=tick) == json.loads(command("why", "steve", *where, "--json"))
        why_not = command("why", "steve", *where, "--not=barge_ahead")
        assert sim.why("steve", tick=tick, not_="barge ahead") + "\n" == why_not


def test_a_player_types_reads_and_chooses():
    sim = Sim("pyramid")
    sim.type("ada", "ask harker for map")
    sim.step(6)
    assert "Harker gives you a brittle map." in sim.read("ada")
    assert sim.read("ada") == ""
    (push,) = [choice for choice in sim.choices("ada") if choice["id"] == "push(eye)"]
    for _ in range(2):
        sim.choose("ada", push)
        sim.step()
    assert sim.query("open(south_wall)") == [{}]
    assert "a slab stands ajar" in sim.look("ada")
    with pytest.raises(InputError, match=r"push\(eye\)"):
        sim.choose("ada", "push(eyes)")


def test_a_program_plays_a_character_with_its_body():
    sim = Sim("pyramid", play="harker")
    assert sim.read("harker").startswith("Antechamber")
    sim.type("harker", "examine the map")
    (event,) = sim.step()
    assert (event["actor"], event["act"], event["source"]) == ("harker", "examine", "outside")
    assert sim.is_busy("harker") and "two small handprints" in sim.read("harker")
    sim.step(5)
    sim.type("harker", "go south")
    assert sim.step(5) == []
    assert sim.read("harker") == "The south wall is solid stone, so far."
    with pytest.raises(InputError, match="played by your own program"):
        sim.why("harker")

    handed_back = sim.fork(play=[])
    handed_back.type("ada", "say hello")
    assert any(event["actor"] == "harker" for event in handed_back.step(8))
    taken_again = handed_back.fork(play=["harker"])
    taken_again.step(5)
    taken_again.choose("harker", "push(eye)")
    assert [event["act"] for event in taken_again.step(20)] == ["push"]


def test_a_played_character_reads_a_new_place_once():
    sim = Sim("pyramid", play="harker")
    sim.read("harker")
    sim.type("harker", "west")
    sim.step(5)
    assert sim.read("harker").count("Exits:") == 1


def test_yes_means_the_same_however_a_question_is_put():
    sim = Sim("roommates")
    ways = ["Do you like", "Don't you like", "Don\u2019t you like", "Do you not like", "Do you hate"]
    assert [sim.ask("jack", f"{way} Steve?")["yes"] for way in ways] == [True, True, True, True, False]


def test_a_fork_is_its_own_run(simulated):
    sim = Sim("playground", 2)
    past = sim.step(20)
    same, other = copy.deepcopy(sim), sim.fork()
    other.direct("tory", "go far_hill")
    assert other.step(30) != same.step(30) == sim.step(30)
    assert sim.events() == simulated("playground", "--seed=2", "--ticks=50")
    assert other.events()[: len(past)] == past


def test_a_changed_fork_is_the_commands(simulated):
    simulated("roommates", "--ticks=60", "--data=fair")
    sim = Sim("roommates")
    sim.step(60)
    rude = sim.fork(20, set="steve.stance=rude").step(40)
    assert rude == simulated("--fork=fair", "--at=20", "--set=steve.stance=rude")
    assert rude != sim.events()[-len(rude) :]


def test_a_saved_run_is_one_that_the_commands_read_and_resume(command, simulated, tmp_path):
    sim = Sim("school", 1)
    sim.type("ada", "say good morning")
    sim.step(30)
    sim.save(tmp_path / "run")
    with pytest.raises(InputError, match="there is a story here already"):
        Sim("pyramid").save(tmp_path / "run")
    command("verify", "--data=run")
    assert command("why", "trainee", "--data=run", "--tick=30") == sim.why("trainee") + "\n"
    loaded = Sim.load(tmp_path / "run")
    assert (loaded.events(), loaded.episodes()) == (sim.events(), sim.episodes())
    assert loaded.step(30) == sim.step(30) == simulated("--resume=run", "--ticks=60")


@pytest.mark.parametrize("store", ["lesson", "negotiation", "troupe-data/village", "backup.sqlite"])
def test_it_loads_what_a_release_stored_in_either_kind_of_time(store, command, tmp_path):
    (shutil.copytree if (RELEASE / store).is_dir() else shutil.copy)(RELEASE / store, tmp_path / "old")
    sim = Sim.load(tmp_path / "old")
    told = command("replay", "old").splitlines()
    assert [event["text"] in line for event, line in zip(sim.events(), told, strict=True)] == [True] * len(
        told
    )
    assert sim.beliefs() and sim.why(sim.characters[0])
    assert {event["actor"] for event in sim.step(40)} & set(sim.characters)
    if store == "backup.sqlite":
        with pytest.raises(InputError, match="its beginning has been trimmed"):
            sim.save(tmp_path / "new")
        return
    sim.save(tmp_path / "new")
    assert Sim.load(tmp_path / "new").step(10) == sim.step(10)


def test_records_make_tables():
    sim = Sim("pyramid", script="2 ada push eye")
    sim.step(8)
    assert pandas.DataFrame(sim.events()).query("act == 'push'").actor.tolist() == ["ada"]
    assert pandas.DataFrame(sim.beliefs()).query("fact == 'sunk(eye)'").in_view.tolist() == [True]
    assert pandas.DataFrame(sim.episodes()).query("claim == 'did(ada, push(eye))'").source.tolist() == [
        "seen"
    ]
    assert pandas.DataFrame(sim.relationships()).set_index("other").familiarity["ada"] > 0
    assert pandas.DataFrame(sim.moods("harker")).set_index("mood").value["fear"] > 0


def test_a_query_sets_what_a_mind_believes_against_the_truth():
    sim = Sim("pyramid", players="ada")
    sim.direct("harker", "go passage")
    sim.direct("harker", "autonomy puppet")
    sim.step(10)
    sim.type("ada", "push eye")
    sim.step(3)
    assert sim.query("in(Me, Place), sunk(What)", me="harker") == [{"Place": "passage", "What": "eye"}]
    assert sim.query("sunk(What)", mind="harker") == []
    assert sim.query("count(has_done(ada, _), N), L = [N, f(x)]") == [{"N": 2, "L": [2, "f(x)"]}]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda _: Sim("pyramd"), 'did you mean "pyramid"'),
        (lambda _: Sim("pyramid", -1), "seed must be from 0"),
        (lambda _: Sim("pyramid", script="\nsoon ada look"), "script:2:1"),
        (lambda _: Sim("pyramid", set="harker.stanse=rude"), 'did you mean "stance"'),
        (lambda _: Sim("pyramid", play="harper"), "harker"),
        (lambda _: Sim.load("postgres://me:hunter2@/%"), "^(?!.*hunter2)"),
        (lambda sim: sim.step(-1), "ticks must be from 0"),
        (lambda sim: sim.type("two words", "look"), "A name is one word"),
        (lambda sim: sim.type("harker", "look"), "have your program `play` it"),
        (lambda sim: sim.type("ada", "a" * 9999), "too long"),
        (lambda sim: sim.direct("harker", "go moon"), "antechamber, burial_chamber and passage"),
        (lambda sim: sim.ask("harper", "hello"), "harker"),
        (lambda sim: sim.ask("harker", " "), "the question is empty"),
        (lambda sim: sim.why("harker", tick=9), "has no tick 9"),
        (lambda sim: sim.read("bo"), "does not play"),
        (lambda sim: sim.query("in(map, harker), opne(eye)"), '(?s)1:18.*did you mean "open"'),
        (lambda sim: sim.query("open(south_wal)"), 'did you mean "south_wall"'),
        (lambda sim: sim.query("sunk(Eye)", me="harper"), "harker"),
        (lambda sim: sim.query("(" * 5000), "nests more than"),
        (lambda sim: sim.query("a, " * 99_999), "at most 16384 bytes"),
        (lambda sim: sim.query("X is 1 / 0"), "cannot be proved"),
        (lambda sim: sim.query(",".join(["kind(_, _)"] * 12)), "cannot be proved"),
    ],
)
def test_a_mistake_says_what_is_possible_and_changes_nothing(mistake, message):
    sim = Sim("pyramid")
    twin = sim.fork()
    with pytest.raises(InputError, match=message):
        mistake(sim)
    assert sim.step(20) == twin.step(20)


def test_what_the_command_warns_of_is_a_warning():
    sim = Sim("pyramid", script="2 ada take ceiling")
    with pytest.warns(TroupeWarning, match="script line 1"):
        sim.step(3)


def test_a_step_lets_other_threads_run_and_ctrl_c_stops_it_with_nothing_lost():
    sim = Sim("playground", 5)
    twin = sim.fork()

    def interrupt():
        # Only a thread that runs during the step can find the run in use.
        while True:
            try:
                assert sim.tick >= 0
            except InputError:
                return os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        while True:
            try:
                sim.step(10**12)
            except InputError as error:
                assert "in use" in str(error)
    thread.join()
    assert sim.step(5) == twin.step(sim.tick)


@pytest.mark.filterwarnings("error::troupe.TroupeWarning")
def test_the_manuals_examples_run(capsys):
    page, names = (RELEASE.parents[2] / "docs/lab/python.md").read_text(encoding="utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    assert "steve" in capsys.readouterr().out
    assert "I'll watch the rope." in [event.get("words") for event in names["sim"].step(30)]


def test_a_script_cannot_be_a_list():
    with pytest.raises(InputError, match="`script` is one string"):
        Sim("pyramid", script=["3 ada look"])


def test_pickling_points_to_save():
    with pytest.raises(TypeError, match="`save` it"):
        pickle.dumps(Sim("pyramid"))
