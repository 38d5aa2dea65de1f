"""Any world as a PettingZoo environment, in which agents play some of its people."""

from collections.abc import Iterable
from typing import Any, cast

from gymnasium import spaces
from gymnasium.utils import seeding
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec

from ._episodes import Action, Episodes, Observation, Reward
from .sim import FilePath, Sim

Infos = dict[str, dict[str, Any]]


class TroupeEnv(ParallelEnv[str, Observation, Action]):
    """Made by `parallel_env`.

    Attributes:
        actions: For each agent, the id of the choice that each number stands for. 0 is `wait`.
        features: For each agent, what each bit of an observation stands for.
    """

    metadata = {"name": "troupe_v0", "render_modes": ["ansi"]}  # noqa: RUF012

    def __init__(self, episodes: Episodes, render_mode: str | None) -> None:
        self._episodes, self.render_mode = episodes, render_mode
        self.possible_agents, self.agents = list(episodes.agents), list[str]()
        self.observation_spaces, self.action_spaces = episodes.observation_spaces, episodes.action_spaces
        self.actions, self.features = episodes.actions, episodes.features
        self.np_random, _ = seeding.np_random()

    @property
    def sim(self) -> Sim:
        """The present episode's run, to question, fork or save."""
        return self._episodes.sim

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._episodes.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._episodes.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        if seed is not None:
            self.np_random, _ = seeding.np_random(seed)
        outcomes = self._episodes.reset(seed, self.np_random).items()
        self.agents = list(self._episodes.live)
        return {agent: one.observation for agent, one in outcomes}, {
            agent: one.info for agent, one in outcomes
        }

    def step(
        self, actions: dict[str, Action]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        outcomes = self._episodes.step(actions).items()
        self.agents = list(self._episodes.live)
        return (
            {agent: one.observation for agent, one in outcomes},
            {agent: one.reward for agent, one in outcomes},
            {agent: one.terminated for agent, one in outcomes},
            {agent: one.truncated for agent, one in outcomes},
            {agent: one.info for agent, one in outcomes},
        )

    def render(self) -> str:
        """The story since the last call."""
        return self._episodes.render()


def parallel_env(
    world: FilePath,
    agents: Iterable[str] = (),
    ticks: int = 300,
    reward: Reward = None,
    *,
    render_mode: str | None = None,
    **options: Any,
) -> TroupeEnv:
    """An environment in which all agents act at once.

    Args:
        world: A built-in world's name, or a pack's folder.
        agents: The characters that the agents play. Troupe's minds play the rest.
        ticks: An episode is truncated after this many.
        reward: A condition, in which `Me` is the agent. It pays 1 for each tick at whose end it holds, or
            the sum of its `Value` if it has one. A dict gives several conditions a weight each.
        until: A condition that terminates an agent's episode.
        players: Agents who come in as players, under these names.
        text: Observations and actions are English. Otherwise they are arrays and numbers.
        observe: Conditions, one for each bit of an observation, in place of the usual features.
        pace: The ticks that one step plays.
        set, script, with_, faculties: As for `Sim`.
    """
    return TroupeEnv(Episodes(world, agents, ticks, reward, **options), render_mode)


def env(*args: Any, **options: Any) -> AECEnv[str, Observation, Action | None]:
    """The same, with agents who act in turn."""
    # An agent whose episode is over acts with None, which the wrapper keeps to itself.
    return parallel_to_aec(
        cast("ParallelEnv[str, Observation, Action | None]", parallel_env(*args, **options))
    )
