"""The tools that check and test a pack. They run the `troupe` command, so that a slow one can be stopped."""

import os
import subprocess
import sys
from typing import Annotated

import anyio
from pydantic import BaseModel, Field

from ..errors import InputError
from .folder import Folder
from .replies import clipped

MAX_COMMANDS = 2
MAX_COMMAND_S = 300
CONFINED = "from troupe import __main__, _native; _native.confine('.'); raise SystemExit(__main__.main())"
# Without -P, Python would import any module that lies in the folder.
TROUPE = (sys.executable, "-P", "-c", CONFINED)

World = Annotated[
    str, Field(description="A built-in world's name, or the path of a pack from the server's folder.")
]
Characters = Annotated[
    tuple[str, ...],
    Field(description="More for the cast: characters' files, or samples such as `antonio`.", max_length=100),
]
Overrides = Annotated[
    tuple[str, ...],
    Field(description="Changes to the pack, each PATH=VALUE, as in `harker.norm.fear=0`.", max_length=100),
]
Seed = Annotated[int, Field(description="The root of all chance in the story.", ge=0, lt=2**63)]


class Verdict(BaseModel):
    passed: bool
    report: str


class Packs:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._commands = anyio.Semaphore(MAX_COMMANDS)

    async def check(
        self,
        world: World,
        dry_run: Annotated[
            bool,
            Field(description="Also play it, and report what was written and never happens. It is slower."),
        ] = False,
        ticks: Annotated[int | None, Field(description="The length of a dry run.", ge=1, le=100_000)] = None,
        characters: Characters = (),
        overrides: Overrides = (),
    ) -> Verdict:
        """Report every mistake and warning in a pack, each with its file, its line and how to mend it."""
        flags = ["--play", *([f"--ticks={ticks}"] if ticks else [])] if dry_run else []
        return await self._judge(["check", *flags], world, characters, overrides)

    async def test(
        self,
        world: World,
        only: Annotated[str | None, Field(description="The name of one test to run.")] = None,
        seed: Annotated[
            int | None, Field(description="With `only`: play just this seed, and show its story.", ge=0)
        ] = None,
        characters: Characters = (),
        overrides: Overrides = (),
    ) -> Verdict:
        """Run a pack's story tests, which are its [test.NAME] tables, and say why any fails."""
        if seed is not None and only is None:
            raise InputError("`seed` needs `only`, the name of a test")
        flags = [f"--{name}={value}" for name, value in (("only", only), ("seed", seed)) if value is not None]
        return await self._judge(["test", *flags], world, characters, overrides)

    async def schema(self, kind: str) -> str:
        return (await self._troupe("schema", kind)).stdout.decode()

    async def _judge(
        self, command: list[str], world: str, characters: tuple[str, ...], overrides: tuple[str, ...]
    ) -> Verdict:
        flags = [f"--with={file}" for file in self._folder.names(characters)]
        flags += [f"--set={change}" for change in overrides]
        done = await self._troupe(*command, *flags, "--", self._folder.name(world))
        report = clipped((done.stdout + done.stderr).decode(errors="replace").strip())
        if done.returncode not in (0, 1):
            raise InputError(report.removeprefix("error: "))
        return Verdict(passed=done.returncode == 0, report=report)

    async def _troupe(self, *args: str) -> subprocess.CompletedProcess[bytes]:
        if any("\0" in arg for arg in args):
            raise InputError("an argument cannot have a NUL in it")
        # A relative entry of PYTHONPATH would mean the folder, now that it is the current directory.
        env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
        with anyio.move_on_after(MAX_COMMAND_S):
            async with self._commands:
                return await anyio.run_process(
                    [*TROUPE, *args], stdin=subprocess.DEVNULL, env=env, check=False
                )
        raise InputError(f"that was stopped after {MAX_COMMAND_S} s; ask for fewer ticks, or only one test")
