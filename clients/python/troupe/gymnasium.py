"""Any world as a Gymnasium environment, in which an agent plays one of its people."""

from typing import Any

import gymnasium
import numpy as np

from ._episodes import Action, Episodes, Observation, Outcome, Reward
from .errors import InputError
from .sim import FilePath, Sim, several


class TroupeEnv(gymnasium.Env[Observation, Action]):
    """One agent, who is the character `agent` or else the player `player`.

    The other arguments are those of `troupe.pettingzoo.parallel_env`.

    Attributes:
        actions: The id of the choice that each number stands for. 0 is `wait`.
        features: What each bit of an observation stands for.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        world: FilePath,
        agent: str | None = None,
        ticks: int = 300,
        reward: Reward = None,
        *,
        player: str | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if len(several(agent or ())) > 1 or len(several(player or ())) > 1:
            raise InputError("this environment has one agent; for several, use troupe.pettingzoo")
        if agent and player:
            raise InputError("give `agent` or `player`, and not both; for several, use troupe.pettingzoo")
        self._episodes = Episodes(world, agent or (), ticks, reward, players=player or (), **options)
        self._agent, self.render_mode = self._episodes.agents[0], render_mode
        self.observation_space = self._episodes.observation_spaces[self._agent]
        self.action_space = self._episodes.action_spaces[self._agent]
        self.actions = self._episodes.actions.get(self._agent, [])
        self.features = self._episodes.features.get(self._agent, [])
        self._last: Outcome | None = None

    @property
    def sim(self) -> Sim:
        """The present episode's run, to question, fork or save."""
        return self._episodes.sim

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._last = self._episodes.reset(seed, self.np_random)[self._agent]
        return self._last.observation, self._last.info

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._last = self._episodes.step({self._agent: action})[self._agent]
        return self._last[:]

    def action_masks(self) -> np.ndarray:
        """The last observation's mask, under the name that masked learners look for."""
        if self._last is None or isinstance(self._last.observation, str):
            raise InputError("there is a mask only after `reset`, and not with `text`")
        return self._last.observation["action_mask"].astype(bool)

    def render(self) -> Any:
        """The story since the last call."""
        return self._episodes.render()


env = TroupeEnv
gymnasium.register("Troupe-v0", f"{__name__}:TroupeEnv")
