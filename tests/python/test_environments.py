"""The environments pass their frameworks' own checks, and pay and end as their conditions say."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from troupe import InputError
from troupe.gymnasium import TroupeEnv
from troupe.pettingzoo import env as aec_env
from troupe.pettingzoo import parallel_env

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
OPEN = "open(south_wall)"


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [
        {"world": "pyramid", "agents": ["harker"], "reward": OPEN},
        {"world": "roommates", "agents": ["jack", "steve"], "players": ["ada"], "until": "did(Me, go)"},
        {"world": "cafe", "players": ["ada", "bo"], "reward": "did(Me, _)", "pace": 3},
    ],
    ids=lambda arguments: arguments["world"],
)
def test_pettingzoos_checks(arguments, text):
    from pettingzoo.test import parallel_api_test, parallel_seed_test

    parallel_api_test(parallel_env(**arguments, ticks=40, text=text))
    parallel_seed_test(lambda: parallel_env(**arguments, ticks=40, text=text))


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("who", [{"agent": "harker"}, {"player": "ada"}], ids=str)
def test_gymnasiums_check(who, text):
    check_env(
        gymnasium.make("troupe.gymnasium:Troupe-v0", world="pyramid", reward=OPEN, text=text, **who).unwrapped
    )


def test_agents_can_act_in_turn():
    env = aec_env("roommates", ["jack", "steve"], 3)
    env.reset(seed=1)
    turns = []
    for agent in env.agent_iter():
        turns.append(agent)
        env.step(None if any(env.last()[2:4]) else 0)
    assert turns == ["jack", "steve"] * 4


def test_a_learner_sees_is_paid_and_ends():
    env = TroupeEnv("pyramid", "harker", 20, {OPEN: 10, "did(Me, push, eye)": 1, "true": -0.5}, until=OPEN)
    seen, _ = env.reset(seed=0)

    def features():
        return {name for name, bit in zip(env.features, seen["observation"], strict=True) if bit}

    assert {"sees(eye)", "sees(antechamber)", "holds(map)"} <= features()
    assert not {"sees(scarab)", "sunk(eye)", "busy"} & features()
    push, south = env.actions.index("push(eye)"), env.actions.index("go(south)")
    assert len(set(env.actions)) == len(env.actions)
    assert (seen["action_mask"][push], seen["action_mask"][south]) == (1, 0)
    assert "You could choose go(west)." in env.step(south)[4]["refusal"]

    seen, reward, *_, info = env.step(push)
    assert (reward, info["busy"], env.action_masks().sum()) == (0.5, True, 1)
    assert {"sunk(eye)", "busy"} <= features()
    while info["busy"]:
        seen, reward, *_, info = env.step(push)
        assert reward == -0.5 and "busy" in info["refusal"]
    assert env.step(push)[1:4] == (10.5, True, False)
    assert "the wall opens" in env.render()
    with pytest.raises(InputError, match="call `reset`"):
        env.step(0)


@pytest.mark.parametrize(("world", "agent"), [("village", "robin"), ("museum", None), ("cafe", None)])
def test_the_mask_has_just_what_can_be_chosen_now(world, agent):
    env = TroupeEnv(world, agent, 60, player=None if agent else "ada")
    seen, info = env.reset(seed=3)
    env.action_space.seed(3)
    for _ in range(60):
        possible = {env.actions[index] for index in np.flatnonzero(seen["action_mask"])}
        offered = {choice["id"] for choice in env.sim.choices(agent or "ada")} & set(env.actions)
        assert possible == {"wait"} if info["busy"] else possible == offered | {"wait"}
        seen, *_, info = env.step(env.action_space.sample(seen["action_mask"]))
        assert info["refusal"] == ""


def test_each_agent_is_me_and_a_value_is_its_reward():
    reward = "count(has_done(Me, push), Pushed), Value is 7 * Pushed + 1"
    env = parallel_env("pyramid", ["harker"], 4, reward, players=["ada"], observe=["holds(Me, map)"], pace=3)
    seen, _ = env.reset(seed=0)
    assert {agent: one["observation"].tolist() for agent, one in seen.items()} == {"harker": [1], "ada": [0]}
    assert env.step({"ada": env.actions["ada"].index("push(eye)")})[1] == {"harker": 3, "ada": 24}
    _, rewards, terminated, truncated, _ = env.step({})
    assert (rewards["ada"], terminated["ada"], truncated["ada"], env.agents) == (8, False, True, [])


def test_a_language_model_talks_to_troupes_own_mind():
    env = TroupeEnv("pyramid", player="ada", text=True, pace=6, reward="holds(Me, map)")
    seen, info = env.reset(seed=0)
    assert "Harker is here." in seen and "Harker is here." in info["look"]
    assert "Thirty-eight" in env.step("how old are you?")[0]
    assert 'You see no "unicorn" here.' in env.step("take the unicorn")[0]
    assert "grinds a little way" in env.step("push(eye)")[0]
    seen, reward, *_ = env.step("please may I have the map")
    assert "gives you a brittle map" in seen and reward > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": ["harper"]}, "harker"),
        ({"agents": []}, "the cast is harker"),
        ({"agents": ["harker", "Harker"]}, "named twice"),
        ({"reward": "open(south_wal)"}, 'did you mean "south_wall"'),
        ({"until": "opne(south_wall)"}, 'did you mean "open"'),
        ({"ticks": 0}, "1 or more"),
    ],
)
def test_a_wrong_argument_says_what_is_possible(arguments, message):
    with pytest.raises(InputError, match=message):
        parallel_env("pyramid", **{"agents": ["harker"]} | arguments)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"harker": -1}, "from 0 to"),
        ({"harker": "push"}, "from 0 to"),
        ({"bo": 0}, "the agents are harker, ada"),
    ],
)
def test_a_wrong_action_says_what_is_possible_and_no_other_is_taken(actions, message):
    env = parallel_env("pyramid", ["harker"], players=["ada"])
    env.reset()
    with pytest.raises(InputError, match=message):
        env.step({"ada": env.actions["ada"].index("push(eye)")} | actions)
    env.step({})
    assert (env.sim.tick, env.sim.query("sunk(eye)")) == (1, [])


def test_the_example_learns_to_open_the_wall():
    example = Path(__file__).resolve().parents[2] / "examples/python/learner.py"
    output = subprocess.run(
        [sys.executable, example], stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout
    opened = [int(line.split()[-3]) for line in output.splitlines() if line.endswith(" of 20")]
    assert opened[0] <= 5 and opened[-1] >= 18
    assert "What he has learned: push(eye), push(eye)\n" in output


@pytest.mark.parametrize("text", [False, True])
def test_a_deep_copy_goes_on_from_the_same_point(text):
    env = parallel_env("roommates", ["jack"], 30, "tick > 3", text=text)
    env.reset(seed=4)
    wait = {"jack": "wait" if text else 0}
    for _ in range(3):
        env.step(wait)
    twin = copy.deepcopy(env)
    ahead = [twin.step(wait) for _ in range(10)]
    assert env.sim.tick == 3
    np.testing.assert_equal([env.step(wait) for _ in range(10)], ahead)


def test_a_pickle_is_the_same_environment_before_reset():
    env = TroupeEnv("pyramid", "harker", 2, "tick > 1", set=iter(["harker.norm.fear=77"]))
    first = env.reset(seed=4)
    twin = pickle.loads(pickle.dumps(env))
    with pytest.raises(InputError, match="call `reset`"):
        twin.step(0)
    np.testing.assert_equal(twin.reset(seed=4), first)
    np.testing.assert_equal([twin.step(0), twin.step(0)], [env.step(0), env.step(0)])


def test_text_passes_between_processes():
    envs = gymnasium.make_vec(
        "troupe.gymnasium:Troupe-v0",
        1,
        "async",
        {"shared_memory": False, "context": "spawn"},
        world="pyramid",
        player="ada",
        text=True,
    )
    try:
        assert "Harker" in envs.reset(seed=1)[0][0]
    finally:
        envs.close()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent": ["jack", "steve"]}, "has one agent"),
        ({"player": ["ada", "bo"]}, "has one agent"),
        ({"agent": "jack", "reward": len}, "`reward` is a condition"),
        ({"agent": "jack", "reward": ["has_ticket(Me)"]}, "`reward` is a condition"),
        ({"agent": "jack", "reward": {"has_ticket(Me)": "2"}}, "`reward` is a condition"),
        ({"agent": "jack", "until": ["has_ticket(Me)"]}, "`until` is one condition"),
    ],
)
def test_an_argument_of_the_wrong_shape_is_refused_at_once(arguments, message):
    with pytest.raises(InputError, match=message):
        TroupeEnv("roommates", **arguments)
