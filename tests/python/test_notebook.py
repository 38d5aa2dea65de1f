"""Executes the notebook from its first cell, as a reader would."""

import base64
import re
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).resolve().parents[2] / "examples/notebooks/party.ipynb"


def installed_wheel(folder):
    """An empty wheel with the installed Troupe's name and version. pip sees that it has nothing to do."""
    name = f"troupe-{version('troupe')}"
    path = folder / f"{name}-py3-none-any.whl"
    with ZipFile(path, "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: troupe\nVersion: {version('troupe')}\n"
        wheel.writestr(f"{name}.dist-info/METADATA", metadata)
        wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
    return path


def test_the_notebook_is_stored_without_outputs():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_the_notebook_goes_from_pip_install_to_a_plot_in_which_a_shy_host_reaches_fewer(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("TROUPE_SOURCE", str(installed_wheel(tmp_path)))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("print(*spread.loc[FORK], *spread.loc[NIGHT])"))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    installed, *_, counted = printed = [
        "".join(output.get("text", "") for output in cell.outputs)
        for cell in notebook.cells
        if "outputs" in cell
    ]
    # A failure of pip does not fail its cell.
    assert "ERROR" not in installed
    assert any(re.search(r"^caleb -> \w+ -> \w+", text, re.MULTILINE) for text in printed)
    outgoing_at_fork, shy_at_fork, outgoing, shy = map(int, counted.split())
    assert 0 < outgoing_at_fork == shy_at_fork <= shy <= outgoing - 4
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    [plot] = [output.data["image/png"] for output in outputs if "image/png" in output.get("data", {})]
    assert base64.b64decode(plot).startswith(b"\x89PNG")
