"""A table of values learns to open the pyramid's wall, by Q-learning.

Harker is told nothing of the puzzle. Each episode he has 20 ticks, and is paid only if the wall opens.
"""

import random
from collections import defaultdict

import numpy as np

from troupe.gymnasium import TroupeEnv

EPISODES = 120
BATCH = 20
DISCOUNT = 0.9
RATE = 0.5
EXPLORATION = 0.1
# An act that has never been tried is taken to be a good one, which makes him try them all.
HOPE = 1.0

Table = defaultdict[bytes, np.ndarray]


def blank(env: TroupeEnv) -> Table:
    """The value of each action, for each observation."""
    return defaultdict(lambda: np.full(len(env.actions), HOPE))


def play(env: TroupeEnv, values: Table, seed: int, exploration: float) -> list[str]:
    """Plays one episode and learns from it. Returns his acts if they opened the wall."""
    dice, acts = random.Random(seed), []
    seen, _ = env.reset(seed=seed)
    assert isinstance(seen, dict)
    while True:
        row, possible = values[seen["observation"].tobytes()], np.flatnonzero(seen["action_mask"])
        action = dice.choice(possible) if dice.random() < exploration else possible[row[possible].argmax()]
        acts.append(env.actions[action])
        seen, reward, has_opened, is_over, info = env.step(action)
        # There is nothing to choose until his body has finished.
        while info["busy"] and not (has_opened or is_over):
            seen, reward, has_opened, is_over, info = env.step(0)
        assert isinstance(seen, dict)
        later = values[seen["observation"].tobytes()][seen["action_mask"] == 1].max()
        row[action] += RATE * (reward + (0 if has_opened else DISCOUNT * later) - row[action])
        if has_opened or is_over:
            return acts if has_opened else []


def main() -> None:
    goal = "open(south_wall)"
    env = TroupeEnv("pyramid", "harker", ticks=20, reward=goal, until=goal)
    by_chance = sum(bool(play(env, blank(env), seed, 1)) for seed in range(BATCH))
    print(f"At random, the wall opened in {by_chance} of {BATCH}")
    values = blank(env)
    for first in range(0, EPISODES, BATCH):
        opened = sum(bool(play(env, values, seed, EXPLORATION)) for seed in range(first, first + BATCH))
        print(f"In episodes {first + 1} to {first + BATCH}, it opened in {opened} of {BATCH}")
    print("What he has learned:", ", ".join(play(env, values, EPISODES, 0)) or "nothing")
    print(env.render(), end="")


if __name__ == "__main__":
    main()
