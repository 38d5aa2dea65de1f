"""The short runs, on containers."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from . import journal
from .cluster import AGENTS, Cluster, deployed
from .docker import Build, packed, run
from .schedule import DECK, SHORT_RUN_SEED
from .trial import trial
from .waiting import until

LAST_TICK = 240
STORY = ("rescue", "--seed=7", f"--ticks={LAST_TICK}")


@pytest.fixture(scope="module")
def runner() -> Iterator[asyncio.Runner]:
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture(scope="module")
def build(binary: Path, runner: asyncio.Runner) -> Iterator[Build]:
    stack = AsyncExitStack()
    yield runner.run(stack.enter_async_context(packed(binary)))
    runner.run(stack.aclose())


def test_every_promise_holds_through_every_kind_of_fault(build: Build, runner: asyncio.Runner) -> None:
    verdict = runner.run(trial(build, SHORT_RUN_SEED, len(DECK)))
    if verdict.broken:
        pytest.fail(verdict.report, pytrace=False)


def test_replayable_on_three_hosts_with_one_killed(
    build: Build, runner: asyncio.Runner, tmp_path: Path
) -> None:
    async def on_three_hosts() -> tuple[str, str, journal.Journal]:
        story = (*STORY, "--lockstep", f"--hosts={AGENTS}")
        async with deployed(build, tmp_path, story, copies=1) as cluster:
            await until_tick(cluster, LAST_TICK // 4)
            victim = cluster.agents[0]
            await victim.kill()
            await until_tick(cluster, LAST_TICK + 1)
            return victim.name, await cluster.export(), journal.parse(await cluster.journal())

    print(f"Logs: {tmp_path}")
    victim, exported, entries = runner.run(on_three_hosts())
    assert exported == runner.run(run(build.binary, "sim", *STORY, "--format=jsonl"))

    grants = journal.grants(entries)
    assert len({grant.host for grant in grants if grant.tick == 0}) == AGENTS
    # The victim's characters acted for it, and then for another host, so it died in the middle.
    lost = {grant.character: grant for grant in grants if grant.host == victim}
    acts = [event for event in journal.story(entries) if event.actor in lost]
    before = [act for act in acts if act.epoch == lost[act.actor].epoch]
    after = [act for act in acts if (act.epoch or 0) > lost[act.actor].epoch]
    assert before and after
    assert LAST_TICK // 4 <= grants[-1].tick <= LAST_TICK * 3 // 4


async def until_tick(cluster: Cluster, tick: int) -> None:
    async def is_reached() -> bool:
        _, status = await cluster.status()
        return bool(status.tick >= tick)

    await until(f"tick {tick}", is_reached, every_s=0.1)
