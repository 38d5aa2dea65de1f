"""Times the Python package's steps, resets and forks, beside MiniGrid's in the same process.

It needs a release build of the wheel, and `pip install minigrid`. Every figure is processor time.
"""

import copy
import statistics
import time
from collections.abc import Callable
from typing import Any

import gymnasium

import troupe
from troupe.pettingzoo import parallel_env

STEPS = 50_000
PEER = "minigrid:MiniGrid-DoorKey-8x8-v0"


def median_ms(work: Callable[[], object], times: int = 200) -> float:
    taken = []
    for _ in range(times):
        began = time.process_time()
        work()
        taken.append(time.process_time() - began)
    return 1000 * statistics.median(taken)


def own_steps(env: Any) -> float:
    """A random policy's steps in a CPU-second, with its sampling and the resets."""
    (agent,) = env.possible_agents
    space, began = env.action_space(agent), time.process_time()
    space.seed(0)
    seen, _ = env.reset(seed=0)
    for _ in range(STEPS):
        seen = env.step({agent: space.sample(seen[agent]["action_mask"])})[0]
        if not env.agents:
            seen, _ = env.reset()
    return STEPS / (time.process_time() - began)


def peer_steps(env: gymnasium.Env[Any, Any]) -> float:
    began = time.process_time()
    env.action_space.seed(0)
    env.reset(seed=0)
    for _ in range(STEPS):
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset()
    return STEPS / (time.process_time() - began)


def main() -> None:
    peer, goal = gymnasium.make(PEER), "open(south_wall)"
    print(f"{'':<42}{'Steps a CPU-second':>20}{'Reset, ms':>12}")
    for name, env in {
        "The pyramid, as Harker": parallel_env("pyramid", ["harker"], 300, goal),
        "The pyramid, as a player beside his mind": parallel_env("pyramid", [], 300, goal, players=["ada"]),
    }.items():
        print(f"{name:<42}{own_steps(env):>20,.0f}{median_ms(env.reset):>12.2f}")
    print(f"{'MiniGrid DoorKey-8x8':<42}{peer_steps(peer):>20,.0f}{median_ms(peer.reset):>12.2f}")

    print(f"\n{'':<42}{'Fork, ms':>20}")
    village = troupe.Sim("village")
    for tick in (100, 1_000, 10_000, 100_000):
        village.step(tick - village.tick)
        print(f"{f'The village at tick {tick:,}':<42}{median_ms(village.fork, 50):>20.2f}")
    print(f"{'MiniGrid DoorKey-8x8, by deepcopy':<42}{median_ms(lambda: copy.deepcopy(peer), 50):>20.2f}")


if __name__ == "__main__":
    main()
