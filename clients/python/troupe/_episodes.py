"""What the PettingZoo and Gymnasium environments share: spaces, rewards, endings and observations."""

from __future__ import annotations

import copy
import operator
import string
from collections.abc import Iterable, Mapping
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from gymnasium import spaces

from . import _native
from .errors import InputError
from .sim import FacultyClass, FilePath, Sim, several

Observation: TypeAlias = str | dict[str, np.ndarray]
Action: TypeAlias = int | np.integer | str
Reward: TypeAlias = str | Mapping[str, float] | None

WAIT = "wait"
BUSY = "You are still busy with your last act."
MAX_COMMAND_BYTES = 2048
MAX_SEED = 2**63


class AnyText(spaces.Text):
    """Text in any alphabet. Only its samples are kept to a few ASCII characters."""

    def __init__(self) -> None:
        super().__init__(40, min_length=0, charset=string.ascii_lowercase + " ")

    def contains(self, x: object) -> bool:
        return isinstance(x, str)


class Outcome(NamedTuple):
    observation: Observation
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class Episodes:
    """A world that is played again and again, with some of its people as agents.

    `troupe.pettingzoo.parallel_env` describes the arguments.
    """

    def __init__(
        self,
        world: FilePath,
        agents: Iterable[str] = (),
        ticks: int = 300,
        reward: Reward = None,
        *,
        until: str | None = None,
        players: Iterable[str] = (),
        text: bool = False,
        observe: Iterable[str] | None = None,
        pace: int = 1,
        set: Iterable[str] = (),
        script: FilePath = "",
        with_: Iterable[FilePath] = (),
        faculties: Iterable[FacultyClass] = (),
    ) -> None:
        agents, players = several(agents), several(players)
        set, with_, faculties = several(set), several(with_), several(faculties)
        self.sim = Sim(world, 0, set, script, with_=with_, play=agents, players=players, faculties=faculties)
        self.agents = agents + players
        if not self.agents:
            raise InputError(f"name some agents or players; the cast is {', '.join(self.sim.characters)}")
        if len({self.sim._run.played(agent) for agent in self.agents}) < len(self.agents):
            raise InputError(f"somebody is named twice among {', '.join(self.agents)}")
        if min(operator.index(ticks), operator.index(pace)) < 1:
            raise InputError("`ticks` and `pace` must each be 1 or more")
        self._last_tick, self._pace, self._until, self._is_text = ticks, pace, until, text
        if not isinstance(until, str | None):
            raise InputError('`until` is one condition, such as "open(door) ; holds(Me, key)"')
        self._rewards = weighted(reward)
        self._observed = None if observe is None else several(observe)
        for condition in [*self._rewards, *(self._observed or ()), *filter(None, [until])]:
            self.sim.query(condition, me=self.agents[0])

        self._remake = partial(
            Episodes,
            world,
            agents,
            ticks,
            self._rewards,
            until=until,
            players=players,
            text=text,
            observe=self._observed,
            pace=pace,
            set=set,
            script=script,
            with_=with_,
            faculties=faculties,
        )
        self.live: list[str] = []
        self.actions: dict[str, list[str]] = {}
        self.features: dict[str, list[str]] = {}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {}
        self.action_spaces: dict[str, spaces.Space[Any]] = {}
        self._learners: dict[str, _native.Learner] = {}
        for agent in self.agents:
            self.observation_spaces[agent], self.action_spaces[agent] = (
                (AnyText(), AnyText()) if text else self._add_learner(agent)
            )

    def reset(self, seed: int | None, dice: np.random.Generator) -> dict[str, Outcome]:
        """A seed is the story's own. Without one, it is drawn from `dice`."""
        self.sim = self.sim.restart(int(dice.integers(MAX_SEED)) if seed is None else seed)
        self.live = list(self.agents)
        return {agent: self._outcome(agent, 0.0, False, False, None) for agent in self.live}

    def step(self, actions: Mapping[str, Action]) -> dict[str, Outcome]:
        """An agent with no action waits."""
        if not self.live:
            raise InputError("no episode is under way; call `reset`")
        # All are checked first, so that a mistake leaves the run as it was.
        checked = [(agent, self._checked(agent, action)) for agent, action in actions.items()]
        refusals = {agent: self._act(agent, action) for agent, action in checked}
        rewards, ended, tick = dict.fromkeys(self.live, 0.0), set(), self.sim.tick
        for _ in range(min(self._pace, self._last_tick - tick)):
            self.sim._advance(1)
            tick += 1
            for agent in self.live:
                if agent not in ended:
                    rewards[agent] += self._reward(agent)
                    if self._until and self.sim.query(self._until, me=agent):
                        ended.add(agent)
            if len(ended) == len(self.live):
                break
        is_over = tick >= self._last_tick
        outcomes = {
            agent: self._outcome(agent, rewards[agent], agent in ended, is_over, refusals.get(agent))
            for agent in self.live
        }
        self.live = [] if is_over else [agent for agent in self.live if agent not in ended]
        return outcomes

    def render(self) -> str:
        """The story since the last call, as `troupe sim` prints it."""
        return "".join(
            f"{event['tick']:>4} [{event['place']}] {event['text']}\n" for event in self.sim.step(0)
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A fork of the episode. Learners never change, so it shares them."""
        memo[id(self._learners)] = self._learners
        twin = type(self).__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the arguments are pickled, as with Gymnasium's `EzPickle`."""
        return self._remake, ()

    def _add_learner(self, agent: str) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        learner = self._learners[agent] = self.sim._run.learner(agent)
        self.actions[agent] = [WAIT, *learner.actions()]
        self.features[agent] = learner.features() if self._observed is None else self._observed
        if not self.features[agent]:
            raise InputError("`observe` needs at least one condition")
        count = len(self.actions[agent])
        bits = {
            "observation": spaces.MultiBinary(len(self.features[agent])),
            "action_mask": spaces.MultiBinary(count),
        }
        return spaces.Dict(dict(bits)), spaces.Discrete(count)

    def _checked(self, agent: str, action: Action) -> str:
        """The action as a command or as a choice's id."""
        if agent not in self.live:
            raise InputError(f"{agent!r} is no agent now; the agents are {', '.join(self.live)}")
        if self._is_text:
            if not (isinstance(action, str) and len(action.encode()) <= MAX_COMMAND_BYTES):
                raise InputError(f'an action is a command of up to {MAX_COMMAND_BYTES} bytes, such as "look"')
            return action.strip() or WAIT
        actions = self.actions[agent]
        if isinstance(action, str) or not 0 <= operator.index(action) < len(actions):
            raise InputError(
                f"{action!r} is no action; give a number from 0 to {len(actions) - 1}. "
                "`actions` names them, and `action_mask` says which are possible now"
            )
        return actions[action]

    def _act(self, agent: str, action: str) -> str | None:
        """Returns why the agent waits instead, if it does."""
        if action == WAIT:
            return None
        if self.sim.is_busy(agent):
            return BUSY
        if self._is_text and all(action != choice["id"] for choice in self.sim.choices(agent)):
            self.sim.type(agent, action)
            return None
        try:
            self.sim.choose(agent, action)
        except InputError as refusal:
            return str(refusal)
        return None

    def _reward(self, agent: str) -> float:
        total = 0.0
        for condition, weight in self._rewards.items():
            proofs = self.sim.query(condition, me=agent)
            for value in [proof["Value"] for proof in proofs if "Value" in proof] or [1][: len(proofs)]:
                if not isinstance(value, int):
                    raise InputError(f"in the reward `{condition}`, `Value` is {value!r}, which is no number")
                total += weight * value
        return total

    def _outcome(
        self, agent: str, reward: float, has_ended: bool, is_over: bool, refusal: str | None
    ) -> Outcome:
        info: dict[str, Any] = {"busy": self.sim.is_busy(agent), "refusal": refusal or ""}
        observation: Observation
        if self._is_text:
            observation = "\n".join(filter(None, [refusal, self.sim.read(agent)]))
            info |= {"look": self.sim.look(agent), "choices": self.sim.choices(agent)}
        else:
            features, mask = self.sim._run.observe(self._learners[agent])
            if self._observed is not None:
                features = bytes(bool(self.sim.query(condition, me=agent)) for condition in self._observed)
            observation = {"observation": bits(features), "action_mask": bits(b"\1" + mask)}
        return Outcome(observation, reward, has_ended, is_over and not has_ended, info)


def weighted(reward: Reward) -> dict[str, float]:
    weights = {reward: 1.0} if isinstance(reward, str) else {} if reward is None else reward
    if not (isinstance(weights, Mapping) and all(isinstance(weight, Real) for weight in weights.values())):
        raise InputError('`reward` is a condition, or conditions with weights, such as {"open(door)": 0.5}')
    return dict(weights)


def bits(data: bytes) -> np.ndarray:
    return np.frombuffer(bytearray(data), np.int8)
