"""The manual's `docker build` is given all that compiling needs. `.ci/image-from-source` does compile."""

import json
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import pytest

from .tools import ROOT, Failed, run

# A path that Rust code embeds, from its own file or from its crate's folder.
EMBEDDED = re.compile(r'include_(?:str|bytes|dir)!\(\s*"(\$CARGO_MANIFEST_DIR/)?([^"]+)"')

# In place of the compiler. It keeps what it was given, in the one file that reaches the image.
KEEPER = r"""
FROM troupe-test-base
RUN printf '%s\n' '#!/bin/bash' 'shopt -s globstar dotglob; files=(**); mkdir -p target/release' \
    'printf "%s\n" "${files[@]}" >target/release/troupe' >/bin/cargo && chmod +x /bin/cargo
"""


@pytest.fixture(scope="module")
def context(image: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """A copy of the files that the manual's command gives to the compiler."""
    keeper, built = (f"troupe-test:{uuid4().hex[:8]}" for _ in range(2))
    manual = (ROOT / "docs/operator/deploying.md").read_text().splitlines()
    *command, folder = shlex.split(next(line for line in manual if line.startswith("docker build ")))
    command[command.index("--tag") + 1] = built
    command[command.index("--file") + 1] = str(ROOT / command[command.index("--file") + 1])
    run("docker", "build", "--tag", keeper, "-", stdin=KEEPER)
    bases = ["--build-arg=BASE_IMAGE=troupe-test-base", f"--build-arg=BUILD_IMAGE={keeper}"]
    run(*command, *bases, ROOT / folder)
    listed = run("docker", "run", "--rm", "--entrypoint=cat", built, "/usr/local/bin/troupe")
    copy = tmp_path_factory.mktemp("context")
    for name in listed.splitlines():
        if (ROOT / name).is_file() and not name.startswith("target/"):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    yield copy
    run("docker", "rmi", built, keeper)


def members(workspace: Path) -> list[Path]:
    manifest = f"--manifest-path={workspace / 'Cargo.toml'}"
    metadata = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1", manifest))
    return [Path(package["manifest_path"]).parent for package in metadata["packages"]]


def needed() -> Iterator[Path]:
    """The files and folders that the binary is made from."""
    yield ROOT / "Cargo.lock"
    for member in members(ROOT):
        yield member
        for source in member.glob("src/**/*.rs"):
            for from_crate, path in EMBEDDED.findall(source.read_text()):
                yield ((member if from_crate else source.parent) / path).resolve()


def missing(context: Path) -> list[str]:
    tracked = run("git", "-C", ROOT, "ls-files", "-z", "--", *needed()).split("\0")[:-1]
    return [name for name in tracked if (ROOT / name).exists() and not (context / name).exists()]


def test_the_context_has_the_workspace_and_every_embedded_file(context: Path) -> None:
    assert len(members(context)) == len(members(ROOT))
    assert missing(context) == []


def test_the_context_has_nothing_else(context: Path) -> None:
    wanted = {path.relative_to(ROOT).parts[0] for path in needed()}
    assert {path.name for path in context.iterdir()} - wanted == {"Cargo.toml", "deploy"}
    assert [path.name for path in (context / "deploy").iterdir()] == ["unbuilt"]


def test_a_member_or_an_embedded_folder_that_is_left_out_is_noticed(context: Path, tmp_path: Path) -> None:
    spoiled = shutil.copytree(context, tmp_path / "context")
    for folder in ("benches", "worlds"):
        shutil.rmtree(spoiled / folder)
    assert {name.partition("/")[0] for name in missing(spoiled)} == {"benches", "worlds"}
    with pytest.raises(Failed, match="benches"):
        members(spoiled)
