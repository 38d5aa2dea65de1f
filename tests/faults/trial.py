"""One run of the fault test, from a seed to a verdict."""

import asyncio
import json
import shutil
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from . import checker, journal
from .clients import Audience
from .cluster import Cluster, deployed
from .crowd import Crowd, gathered
from .docker import Build
from .harm import inflict
from .schedule import Fault, deal
from .waiting import Stuck

# More often than by default, so that faults also land among snapshots and checkpoints.
SETTINGS = ("TROUPE_WORLD__SNAPSHOT_EVERY=500", "TROUPE_AGENT__CHECKPOINT_TICKS=12")

# Short ticks, so that a fault outlasts the deadlines of lessons and talks, and a short run has some of each.
STORY = ("/drill", "--tick-ms=400")

SHOWN_BREACHES = 5


@dataclass(frozen=True)
class Verdict:
    broken: dict[str, list[str]]
    report: str


async def trial(build: Build, seed: int, faults: int) -> Verdict:
    folder, audience = Path(tempfile.mkdtemp(prefix=f"troupe-faults-{seed}-")), Audience()
    history = audience.history
    clue = f"Again: python -m tests.faults run --seed {seed} --faults {faults}\nHistories and logs: {folder}"
    try:
        async with deployed(build, folder, STORY, settings=SETTINGS) as cluster:
            async with gathered(cluster, audience, seed, full=True) as crowd:
                try:
                    await go_through(cluster, crowd, deal(seed, faults))
                except Stuck as stuck:
                    history.stuck.append(str(stuck))
            # Read last, so that it must hold all that any client saw.
            lines = await cluster.journal()
    except BaseException as error:
        error.add_note(clue)
        raise
    finally:
        (folder / "history.json").write_text(json.dumps(asdict(history), default=sorted))

    entries = journal.parse(lines)
    broken = checker.check(history, entries)
    report = [f"{count:>7} {what}" for what, count in checker.activity(history, entries).items()]
    report.append(f"{len(entries):>7} entries in the journal")
    for promise, breaches in broken.items():
        report += [f"{promise} is broken, {len(breaches)} times:"]
        report += [f"  {breach}" for breach in breaches[:SHOWN_BREACHES]]
    if broken:
        (folder / "journal.jsonl").write_text("".join(f"{line}\n" for line in lines))
        (folder / "breaches.json").write_text(json.dumps(broken, indent=1))
    else:
        shutil.rmtree(folder)
    return Verdict(broken, "\n".join([*report, clue if broken else "Every promise was kept."]))


async def go_through(cluster: Cluster, crowd: Crowd, rounds: list[list[Fault]]) -> None:
    history = crowd.audience.history
    await cluster.until_whole()
    await crowd.until_all_answer()
    writer, status = await cluster.status()
    for faults in rounds:
        async with asyncio.TaskGroup() as group:
            for fault in faults:
                group.create_task(inflict(cluster, writer, status, fault, history))
        # So that each round strikes a story that is moving. Whatever else is still recovering is fair game.
        await crowd.until_all_answer()
        last = writer
        writer, status = await cluster.status()
        history.takeovers += writer != last
    await cluster.until_whole()
    await crowd.until_all_answer()
    await crowd.settle()
