"""The commands that are too long for CI."""

import argparse
import asyncio
import os
import secrets
import signal
import sys
from pathlib import Path

from . import ROOT
from .bench import bench
from .docker import packed
from .mutants import MUTANTS, prove
from .schedule import DECK, SHORT_RUN_SEED
from .trial import trial


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m tests.faults", epilog="The binary is $BINARY_UNDER_TEST, or else target/debug/troupe."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="break a deployment, and check the promises")
    run.add_argument("--seed", type=int, default=secrets.randbelow(1_000_000), help="default: a random one")
    run.add_argument("--faults", type=positive, default=11 * len(DECK), help="default: %(default)s")
    timing = commands.add_parser("bench", help="time recovery, and count what a drain costs")
    timing.add_argument("--trials", type=positive, default=6, help="of each kind; default: %(default)s")
    proof = commands.add_parser(
        "mutants", help="take a safeguard out of the last commit, and expect a breach"
    )
    proof.add_argument("--without", choices=MUTANTS, action="append", help="default: each in turn")
    proof.add_argument("--seed", type=int, default=SHORT_RUN_SEED, help="default: %(default)s")
    proof.add_argument("--target-dir", type=Path, help="keep cargo's work here; default: a temporary folder")
    return parser.parse_args()


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


async def main(args: argparse.Namespace) -> bool:
    # As on Ctrl-C, the containers are then removed.
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, signal.raise_signal, signal.SIGINT)
    if args.command == "mutants":
        return await prove(args.without or list(MUTANTS), args.seed, args.target_dir)
    binary = Path(os.environ.get("BINARY_UNDER_TEST", ROOT / "target/debug/troupe")).resolve()
    if not binary.is_file():
        sys.exit(f"There is no {binary}. Run `cargo build`, or set BINARY_UNDER_TEST.")
    async with packed(binary) as build:
        if args.command == "bench":
            return await bench(build, args.trials)
        print(f"Seed {args.seed}", flush=True)
        verdict = await trial(build, args.seed, args.faults)
        print(verdict.report)
        return not verdict.broken


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main(arguments())) else 1)
