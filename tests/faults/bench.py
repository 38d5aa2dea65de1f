"""Times recovery with default settings, and counts what a drain costs."""

import asyncio
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median

from . import checker, journal
from .clients import Audience
from .cluster import Cluster, deployed
from .crowd import Crowd, gathered
from .docker import Build, Container
from .harm import harmed
from .schedule import HARMS, Kind
from .waiting import until

TARGETS_S = {"agent": 5, "world": 10}
DRAINS = ("SIGTERM", "admin drain")


@dataclass(frozen=True)
class Blow:
    role: str
    how: str
    struck_at: float
    # The epoch of each character that it takes from its host.
    epochs: dict[str, int]


async def bench(build: Build, trials: int) -> bool:
    """Prints the figures, and says whether the targets were met."""
    logs, audience = Path(tempfile.mkdtemp(prefix="troupe-bench-")), Audience()
    print(f"Logs: {logs}", flush=True)
    async with deployed(build, logs, ["/drill/world.toml"]) as cluster:
        async with gathered(cluster, audience, 0, full=False) as crowd:
            usual = await undisturbed(cluster, crowd)
            harms = [(role, kind) for role in TARGETS_S for kind in HARMS]
            blows = [await strike(cluster, crowd, *harm, turn) for harm in harms for turn in range(trials)]
            drains_began = time.monotonic()
            blows += [await drain(cluster, crowd, how, turn) for how in DRAINS for turn in range(trials)]
            await crowd.settle()
        entries = journal.parse(await cluster.journal())

    print(f"{'':<20}{'median':>8}{'worst':>8}{'target':>8}")
    print(f"{'undisturbed answer':<20}{median(usual):8.2f}{max(usual):8.2f}{'':8}  ({len(usual)} prompts)")
    met = True
    for role, how in dict.fromkeys((blow.role, blow.how) for blow in blows):
        times = [
            recovery_s(blow, audience, entries) for blow in blows if (blow.role, blow.how) == (role, how)
        ]
        print(f"{f'{role}, {how}':<20}{median(times):8.2f}{max(times):8.2f}{TARGETS_S[role]:8}")
        met &= max(times) <= TARGETS_S[role]
    asked, answered = Counter(checker.prompts(entries)), Counter(checker.replies(entries))
    missed, doubled = (asked - answered).total(), (answered - asked).total()
    during = sum(prompt.sent_at > drains_began for prompt in audience.prompts.values())
    print(
        f"{asked.total()} prompts, {during} among the drains: {missed} unanswered, {doubled} answered twice"
    )
    return met and not missed and not doubled


def recovery_s(blow: Blow, audience: Audience, entries: journal.Journal) -> float:
    """Until the last of the characters is seen to answer a prompt under a new lease."""
    replies = list(journal.events(entries, "reply"))
    firsts = [
        next(reply for reply in replies if reply.actor == character and (reply.epoch or 0) > epoch)
        for character, epoch in blow.epochs.items()
    ]
    return max(audience.seen_at[reply.position] for reply in firsts) - blow.struck_at


async def undisturbed(cluster: Cluster, crowd: Crowd) -> list[float]:
    await cluster.until_whole()
    await crowd.until_all_answer()
    began = time.monotonic()
    for _ in range(20):
        await crowd.until_all_answer()
    prompts = [prompt for prompt in crowd.audience.prompts.values() if prompt.sent_at > began]
    return [prompt.answered_at - prompt.sent_at for prompt in prompts if prompt.answered_at]


async def aim(cluster: Cluster, crowd: Crowd, role: str, how: str, turn: int) -> tuple[Container, Blow]:
    await cluster.until_whole()
    await crowd.until_all_answer()
    # Pings and renewals go by the second, and a blow may fall anywhere between two.
    await asyncio.sleep(Random(f"{role} {how} {turn}").uniform(0, 1))
    writer, status = await cluster.status()
    target = writer if role == "world" else cluster.agents[turn % len(cluster.agents)]
    epochs = {one.character: one.epoch for one in status.cast if role == "world" or one.host == target.name}
    # The clock starts before Docker is asked, so its delay counts against Troupe.
    return target, Blow(role, how, time.monotonic(), epochs)


async def strike(cluster: Cluster, crowd: Crowd, role: str, kind: Kind, turn: int) -> Blow:
    target, blow = await aim(cluster, crowd, role, kind, turn)
    async with harmed(target, kind):
        await crowd.until_all_answer()
    return blow


async def drain(cluster: Cluster, crowd: Crowd, how: str, turn: int) -> Blow:
    target, blow = await aim(cluster, crowd, "agent", how, turn)

    async def is_drained() -> bool:
        _, status = await cluster.status()
        return all(casting.host != target.name for casting in status.cast)

    if how == "admin drain":
        await cluster.admin("drain", target.name)
        await until(f"{target.name} plays nobody", is_drained, every_s=0.2)
        await crowd.until_all_answer()
    # Starting it afresh also ends an operator's drain.
    async with harmed(target, "drain"):
        await crowd.until_all_answer()
    return blow
