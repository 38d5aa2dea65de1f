"""A faculty in Python takes part in a mind, and is saved, forked and explained with it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from troupe import Faculty, InputError, Proposal, Sim

SCRIPT = "5 ada push eye\n30 ada touch lamp\n60 ada touch eye"


class Collector(Faculty):
    period = 6

    def __init__(self):
        self.wanted, self.collected = set(), []

    def witness(self, mind, event):
        if event["actor"] != mind.me and event["act"] in ("push", "touch"):
            self.wanted |= set(event["args"]) - set(self.collected)

    def propose(self, mind):
        for thing in sorted(self.wanted):
            if mind.query(f"together(Me, {thing})"):
                steps = [f"examine {thing}", {"say": f"Number {mind.random.randrange(1000)}."}]
                yield Proposal(steps, f"somebody has handled {thing}", mark=thing)

    def began(self, mark):
        self.wanted.remove(mark)
        self.collected.append(mark)

    def explain(self, mind):
        return [f"It has collected {thing}." for thing in self.collected]


def collecting(seed=1):
    return Sim("pyramid", seed, script=SCRIPT, faculties=[Collector])


def own(events):
    return [
        (event["act"], *event["args"], event.get("words"))
        for event in events
        if event["source"] == "collector"
    ]


def test_it_acts_among_the_other_faculties_and_has_a_section_in_why():
    sim = collecting()
    story = sim.step(100)
    assert [act[:2] for act in own(story)[::2]] == [("examine", "eye"), ("examine", "lamp")]
    assert {"response", "collector"} <= {event["source"] for event in story}
    assert sim.why("harker").endswith(
        "The collector faculty:\n  It has collected eye.\n  It has collected lamp."
    )
    first = next(event["tick"] for event in story if event["source"] == "collector")
    assert "somebody has handled eye" in sim.why("harker", tick=first)


def test_its_chance_follows_the_seed():
    assert own(collecting().step(40)) == own(collecting(2).restart(1).step(40)) != own(collecting(2).step(40))


def test_its_state_goes_with_forks_and_stored_runs(tmp_path):
    sim = collecting()
    sim.step(31)
    sim.save(tmp_path)
    others = [sim.fork(), sim.fork(31), Sim.load(tmp_path, faculties=[Collector])]
    earlier, rest = Sim.load(tmp_path, 7, faculties=[Collector]), sim.step(60)
    assert own(rest) and [other.step(60) for other in others] == [rest] * 3
    earlier.step(84)
    assert earlier.events() == sim.events()
    with pytest.raises(InputError, match="collector"):
        Sim.load(tmp_path)


def test_it_moves_the_mood_and_beliefs_of_just_its_characters():
    class Dread(Faculty):
        characters = ("Tory",)

        def witness(self, mind, event):
            if event["act"] == "join":
                mind.feel(fear=60)
                mind.believe("in(rope, burial_chamber)")

    def fears(sim):
        sim.step(2)
        return {mood["character"]: mood["value"] for mood in sim.moods() if mood["mood"] == "fear"}

    calm = fears(Sim("pyramid", script="1 ada look", with_="tory"))
    fear = fears(sim := Sim("pyramid", script="1 ada look", with_="tory", faculties=[Dread]))
    # Either way, his fear has then drifted for one tick toward what the place makes him feel.
    assert calm["tory"] == 1 and fear == calm | {"tory": 59}
    assert sim.query("in(rope, Where)", mind="tory") == [{"Where": "burial_chamber"}]
    assert sim.query("in(rope, Where)", mind="harker") == []


@pytest.mark.parametrize("method", ["witness", "propose", "began"])
def test_an_exception_comes_back_as_it_is_and_the_run_goes_on(method):
    class Trouble(BaseException):
        pass

    troubles = [Trouble()]
    expected, sim = troubles[0], None

    def troubled(self, *args):
        if sim and troubles:
            raise troubles.pop()
        return getattr(Collector, method)(self, *args)

    kind = type("Troubled", (Collector,), {method: troubled, "name": "collector"})
    sim = Sim("pyramid", 1, script=SCRIPT, faculties=[kind])
    with pytest.raises(Trouble) as raised:
        sim.step(100)
    assert raised.value is expected and raised.traceback[-1].name == "troubled"
    assert sim.tick < 30
    story = sim.step(100 - sim.tick)
    assert story == sim.events() and ("examine", "lamp", None) in own(story)


def endless():
    step = {"if": "true"}
    step["then"] = step
    return step


@pytest.mark.parametrize(
    ("propose", "error", "message"),
    [
        (lambda _: [Proposal("exmine eye", "")], InputError, "(?s)`propose` of the odd faculty.*examine"),
        (lambda _: [Proposal("examine eey", "")], InputError, 'did you mean "eye"'),
        (lambda _: [Proposal({"shout": "Oi"}, "")], InputError, "unknown field `shout`"),
        (lambda _: [Proposal([], "")], InputError, "no steps"),
        (lambda _: [Proposal("wait", "", fit=10**30)], InputError, "from -100 to 100"),
        (lambda _: [Proposal("wait", "", mark=object())], InputError, "mark"),
        (lambda _: [Proposal(["wait"] * 101, "")], InputError, "at most 100 steps"),
        (lambda _: [Proposal("wait", "r" * 70_000)], InputError, "8192 bytes"),
        (lambda _: ["wait"], InputError, "no troupe.Proposal"),
        (lambda _: [Proposal(endless(), "")], RecursionError, "recursion"),
        (lambda mind: mind.query("snuk(eye)"), InputError, 'did you mean "sunk"'),
        (lambda mind: mind.feel(fear=5), InputError, "only in `witness`"),
    ],
)
def test_a_wrong_proposal_says_what_is_wrong(propose, error, message):
    kind = type("Odd", (Faculty,), {"propose": lambda _, mind: propose(mind)})
    with pytest.raises(error, match=message):
        Sim("pyramid", faculties=[kind]).step(10)


def test_misuse_of_a_mind_or_a_run_is_an_error():
    minds, sims = [], []

    class Meddler(Faculty):
        def __init__(self):
            self.tool = object()

        def propose(self, mind):
            minds.append(mind)
            for sim in sims:
                sim.step()

    sim = Sim("pyramid", faculties=[Meddler])
    sim.step(3)
    with pytest.raises(InputError, match="only during the call"):
        minds[0].query("true")
    with pytest.raises(InputError, match="override `save` and `restore`"):
        sim.fork()
    sims.append(sim)
    with pytest.raises(InputError, match="in use"):
        sim.step(60)
    for name in ("talk", "episodes"):
        with pytest.raises(InputError, match="another name"):
            Sim("pyramid", faculties=[type("Odd", (Faculty,), {"name": name})])


def test_the_example_spreads_a_yawn():
    example = Path(__file__).resolve().parents[2] / "examples/python/faculty.py"
    output = subprocess.run(
        [sys.executable, example], stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout
    assert output.count("yawns widely") >= 3 and "The yawning faculty:" in output


def with_methods(**methods):
    return Sim("pyramid", script="1 ada push eye", faculties=[type("Own", (Faculty,), methods)])


@pytest.mark.parametrize("change", [np.int64(20), np.float32(20.2), 19.7])
def test_a_mood_takes_any_kind_of_number(change):
    moods = []
    for amount in (change, 20, 0):
        sim = with_methods(witness=lambda self, mind, event, amount=amount: mind.feel(anger=amount))
        sim.step(3)
        moods.append(sim.moods())
    assert moods[0] == moods[1] != moods[2]


def test_a_mood_cannot_change_by_nan():
    with pytest.raises(InputError, match="anger cannot change by nan"):
        with_methods(witness=lambda self, mind, event: mind.feel(anger=np.nan)).step(3)


def test_one_proposal_needs_no_list_and_can_have_numpys_integers():
    proposal = Proposal([{"say": "Hm."}, {"pause": np.int64(2)}], "a test", fit=100)
    sim = with_methods(propose=lambda self, mind: proposal, explain=lambda self, mind: None)
    assert any(event["source"] == "own" for event in sim.step(20))
    assert "a test" in sim.why("harker")


def test_a_mind_that_was_kept_cannot_be_changed():
    kept = []
    with_methods(witness=lambda self, mind, event: kept.append(mind)).step(3)
    with pytest.raises(InputError, match="only in `witness`"):
        kept[0].feel(fear=1)
