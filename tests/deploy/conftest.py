from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import pytest

from .tools import ROOT, run


@pytest.fixture(scope="package")
def image(binary: Path) -> Iterator[str]:
    tag = f"troupe-test:{uuid4().hex[:8]}"
    run(ROOT / ".ci/images", binary, tag)
    yield tag
    run("docker", "rmi", tag)
