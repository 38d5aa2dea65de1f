"""Uses the MCP server through the SDK's own client."""

import argparse
import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import troupe
from troupe.mcp import loopback
from troupe.mcp.replies import MAX_CHARACTERS
from troupe.mcp.runs import MAX_RUNS, MAX_TICKS
from troupe.mcp.server import offered

ROOT = Path(__file__).resolve().parents[2]
SERVER = [sys.executable, "-m", "troupe.mcp"]
WORLD = 'start = "yard"\n[place.yard]\n'
# A reply that has this word has come from a file outside the folder.
STRANGER = 'character = "outsider"\n'
OUTSIDE = "within the server's folder"


class Model:
    """Calls tools as a language model's client would."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    def complaint(self, tool, **arguments):
        """A refusal, or the report of a check that has failed."""
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error or not result.structured_content["passed"]
        return result.content[0].text

    def resource(self, uri):
        return self.portal.call(self.client.read_resource, uri).contents[0].text


@contextmanager
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Model(portal, client)


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The server's folder, beside which lie a character and a pack that it must not read."""
    above = tmp_path_factory.mktemp("mcp").resolve()
    write(above / "characters/stranger.toml", STRANGER)
    write(above / "private/world.toml", WORLD + "[cast.outsider]\n")
    # Neither Python nor Troupe may take these for its own.
    write(above / "served/json.py", "raise SystemExit('imported')")
    write(above / "served/troupe.py", "raise SystemExit('imported')")
    write(above / "served/troupe.toml", "not settings")
    return above / "served"


@pytest.fixture(scope="module")
def served(folder):
    with connected(StdioServerParameters(command=SERVER[0], args=[*SERVER[1:], str(folder)])) as model:
        yield model


@pytest.fixture
def model(served):
    yield served
    for run in served("worlds")["open_runs"]:
        served("close", run=run)


@pytest.fixture
def pack(folder, tmp_path):
    """A folder of this test's own, with a small world in it."""
    write(folder / tmp_path.name / "world.toml", WORLD)
    return folder / tmp_path.name


def test_the_sdks_client_plays_the_pyramid(model):
    opened = model("start", world="pyramid", player="Ada", seed=1)
    assert opened["cast"] == ["harker"]
    assert "a carved Eye" in opened["text"]
    ada = {"run": opened["run"], "player": "Ada"}
    assert "Harker gives you a brittle map." in model("play", line="ask harker for map", **ada)["text"]
    assert "the map shows more" in model("play", line="hint", **ada)["text"]
    assert "sticks" in model("play", line="push eye", **ada)["text"]
    assert "the wall opens" in model("play", line="push eye", **ada)["text"]
    model("play", line="south", **ada)
    where = model("query", run=opened["run"], condition="in(ada, Place)")
    assert where == {"count": 1, "proofs": [{"Place": "burial_chamber"}]}
    assert "Harker gives Ada a brittle map." in model("story", run=opened["run"])["text"]


def test_a_player_hands_back_a_choice(model):
    ada = {"run": model("start", world="pyramid", player="Ada")["run"], "player": "Ada"}
    scene = model("look", **ada)
    assert "Harker is here." in scene["text"]
    push = next(one for one in scene["choices"] if one["label"].lower().startswith("push the eye"))
    assert "You push the Eye." in model("play", choice=push["id"], **ada)["text"]
    assert "either `line` or `choice`" in model.refusal("play", **ada)


def test_a_character_is_directed_asked_and_explained(model):
    run = model("start", world="pyramid")["run"]
    harker = {"run": run, "character": "harker"}
    assert "Harker goes west" in model("direct", direction="go passage", ticks=10, **harker)["text"]
    assert model("ask", question="where is the map?", **harker)["knows"]
    assert "direction faculty" in model("why", tick=2, **harker)["result"]
    assert "greet" in model.refusal("direct", direction="do cartwheel", **harker)
    assert "harker" in model.refusal("ask", run=run, character="nobody", question="who are you?")
    assert run in model.refusal("wait", run="other")


def test_a_fork_and_a_saved_run_go_on_as_the_original_does(model, pack):
    run, kept = model("start", world="pyramid", seed=3)["run"], f"{pack.name}/runs/first"
    model("wait", run=run, ticks=10)
    model("save", run=run, path=kept)
    assert kept in model("worlds")["saved_runs"]
    assert "exists already" in model.refusal("save", run=run, path=kept)
    changed = model("fork", run=run, tick=5, characters=["antonio"], overrides=["harker.norm.fear=0"])
    assert (changed["tick"], changed["cast"]) == (5, ["harker", "antonio"])
    copies = [model("fork", run=run)["run"], model("load", path=kept)["run"]]
    later = model("wait", run=run, ticks=60)
    assert "Harker" in later["text"]
    assert [model("wait", run=copy, ticks=60) for copy in copies] == [later, later]


def test_a_pack_is_checked_and_tested(model, pack):
    assert pack.name in model("worlds")["packs"]
    write(pack / "more.toml", '[place.shed]\nexits.north = "yerd"\n')
    mistaken = model("check", world=pack.name)
    assert not mistaken["passed"]
    assert f"{pack.name}/more.toml:2" in mistaken["report"]
    write(pack / "more.toml", "[place.shed\n")
    assert f"{pack.name}/more.toml:1" in model("check", world=pack.name)["report"]

    tests = '[test.met]\nticks = 5\nscript = "1 ada smile"\nmust = "smiles"\n'
    write(pack / "more.toml", tests + '[test.unmet]\nticks = 5\nmust = "sings"')
    assert " ticks in all" in model("check", world=pack.name, dry_run=True, ticks=5)["report"]
    assert model("test", world=pack.name, only="met")["passed"]
    failed = model("test", world=pack.name)
    assert not failed["passed"]
    assert "FAILED  unmet" in failed["report"]


def test_a_packs_warnings_come_with_its_run(model, pack):
    write(pack / "more.toml", "[place.island]\n")
    assert "island" in model("start", world=pack.name)["warnings"][0]
    assert model("start", world="pyramid")["warnings"] == []


def test_the_manual_and_the_schemas_are_resources(model):
    listed = {resource.uri for resource in model.portal.call(model.client.list_resources).resources}
    pages = {f"troupe://manual/{page.relative_to(ROOT / 'docs')}" for page in ROOT.glob("docs/**/*.md")}
    assert listed == pages | {f"troupe://schemas/{kind}.json" for kind in ("world", "character", "body")}
    assert model.resource("troupe://manual/lab/mcp.md") == (ROOT / "docs/lab/mcp.md").read_text()
    schema = json.loads(model.resource("troupe://schemas/world.json"))
    assert schema == json.loads((ROOT / "schemas/world.json").read_text())

    text, start = "", 0
    while start is not None:
        part = model("manual", page="author/reference.md", start=start)
        text, start = text + part["text"], part["next_start"]
    assert text == (ROOT / "docs/author/reference.md").read_text()
    assert "player/README.md" in model.refusal("manual", page="../README.md")


def test_every_built_in_world_is_listed(model):
    packs = {file.parent.name for file in ROOT.glob("worlds/*/world.toml")}
    assert set(model("worlds")["built_in"]) == packs | {"town"}


def test_runs_ticks_and_replies_are_bounded(model, pack):
    run = model("start", world=pack.name)["run"]
    assert str(MAX_TICKS) in model.refusal("wait", run=run, ticks=MAX_TICKS + 1)
    for number in range(30):
        model("play", run=run, player="Ada", line=f"say {number} {'la ' * 300}", ticks=3)
    story = model("story", run=run)["text"]
    assert len(story) < MAX_CHARACTERS + 100
    assert '"29 la' not in story
    assert '"29 la' in model("story", run=run, since=int(story.split()[-1].rstrip("]")))["text"]

    for _ in range(MAX_RUNS - 1):
        model("fork", run=run)
    assert f"`close` one of {run}" in model.refusal("start", world=pack.name)
    model("close", run=run)
    model.refusal("start", world=pack.name, overrides=["nobody.name=1"])
    model("start", world=pack.name)


def test_calls_on_one_run_take_turns(model):
    wait = {"run": model("start", world="village")["run"], "ticks": 50}
    waits = [model.portal.start_task_soon(model.client.call_tool, "wait", wait) for _ in range(2)]
    assert sorted(wait.result().structured_content["tick"] for wait in waits) == [50, 100]


def test_a_long_call_holds_up_no_other():
    both = threading.Barrier(2, timeout=60)
    with start_blocking_portal() as portal:
        calls = [portal.start_task_soon(offered(both.wait)) for _ in range(2)]
        assert sorted(call.result() for call in calls) == [0, 1]


def test_no_argument_leads_out_of_the_folder(model, folder, pack):
    run = model("start", world="pyramid")["run"]
    troupe.Sim("pyramid").save(pack.parent.parent / "kept")
    (pack / ".up").symlink_to(folder.parent)
    (pack / ".loop").symlink_to(".loop")
    ways = ["..", folder.parent, f"{pack.name}/.up", f"{pack.name}/.loop/../.up", f"{pack.name}/new/../.up"]
    for above in ways:
        stranger = [f"{above}/characters/stranger.toml"]
        assert OUTSIDE in model.refusal("start", world=f"{above}/private")
        assert OUTSIDE in model.refusal("start", world="pyramid", characters=stranger)
        assert OUTSIDE in model.refusal("fork", run=run, characters=stranger)
        assert OUTSIDE in model.refusal("check", world=f"{above}/private")
        assert OUTSIDE in model.refusal("test", world="pyramid", characters=stranger)
        assert OUTSIDE in model.refusal("load", path=f"{above}/kept")
        assert OUTSIDE in model.refusal("save", run=run, path=f"{above}/written")
    (pack / ".dangling").symlink_to(folder.parent / "written")
    assert OUTSIDE in model.refusal("save", run=run, path=f"{pack.name}/.dangling")
    assert not (folder.parent / "written").exists()


def test_a_database_is_never_reached(model):
    with socket.create_server(("127.0.0.1", 0)) as database:
        url = f"postgres://ada@127.0.0.1:{database.getsockname()[1]}/story"
        assert "a URL cannot be used" in model.refusal("load", path=url)
        database.setblocking(False)
        with pytest.raises(BlockingIOError):
            database.accept()


def test_no_argument_is_read_as_a_flag(model, folder):
    write(folder / "--help/world.toml", WORLD)
    assert "--help has no mistakes" in model("check", world="--help")["report"]
    assert 'no test is named "--help"' in model.refusal("test", world="pyramid", only="--help")
    assert not model("check", world="pyramid", overrides=["--help"])["passed"]
    assert "NUL" in model.refusal("check", world="pyramid", overrides=["a=\0"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('[cast.guest]\nfrom = "../../characters/stranger.toml"', "utf-8"),
        ('[cast.guest]\nfrom = "../../characters/stranger.toml"', "utf-16"),
        ("cast.guest = {\n  'from' = '''ABOVE/characters/stranger''', # TOML 1.1\n}", "utf-8-sig"),
        ('# An old line end\r[cast.guest]\r"fr\\u006fm" = "\\u002e./../characters/stranger.toml"', "utf-8"),
        ('[cast.guest]\n"fr\\x6fm" = "\\x2e./../characters/stranger.toml"', "utf-8"),
    ],
)
def test_no_file_that_a_pack_names_leads_out_of_the_folder(model, folder, pack, text, encoding):
    write(pack / "more/cast.toml", text.replace("ABOVE", str(folder.parent)), encoding)
    for tool in ("start", "check", "test"):
        assert OUTSIDE in model.complaint(tool, world=pack.name)


def test_no_story_test_leads_out_of_the_folder(model, pack):
    write(pack / "more.toml", '[test.visit]\nmust = "smiles"\nwith = "../../characters/stranger.toml"')
    assert OUTSIDE in model.complaint("test", world=pack.name)


def test_a_pack_may_name_files_elsewhere_in_the_folder(model, folder, pack):
    write(folder / "characters/friend.toml", 'character = "friend"')
    write(
        pack / "cast.toml", 'cast.pal.from = "friend"\ncast.baker.from = "antonio"\ncast.aide.from = "harker"'
    )
    assert sorted(model("start", world=pack.name)["cast"]) == ["aide", "baker", "pal"]
    # For a pack at the top, the `characters` beside it is outside.
    write(folder / "top.toml", WORLD + '[cast.guest]\nfrom = "stranger"')
    assert OUTSIDE in model.refusal("start", world="top.toml")


@pytest.mark.parametrize("target", ["characters/stranger.toml", "characters"])
def test_no_link_in_a_pack_leads_out_of_the_folder(model, folder, pack, target):
    run = model("start", world=pack.name)["run"]
    (pack / Path(target).name).symlink_to(folder.parent / target)
    assert OUTSIDE in model.refusal("start", world=pack.name)
    assert OUTSIDE in model.refusal("fork", run=run, overrides=["place.yard.name=court"])


def test_no_link_stands_in_for_a_built_in_name(model, folder):
    (folder / "cafe").symlink_to(folder.parent / "private")
    (folder / "mungo").symlink_to(folder.parent / "characters/stranger.toml")
    assert OUTSIDE in model.refusal("start", world="cafe")
    assert OUTSIDE in model.refusal("start", world="pyramid", characters=["mungo"])


def test_a_pipe_in_a_pack_is_not_waited_for(model, pack):
    os.mkfifo(pack / "pipe.toml")
    assert "not a file or a folder" in model.refusal("start", world=pack.name)


def test_no_override_picture_or_domain_leads_out_of_the_folder(model, folder, pack):
    stranger = folder.parent / "characters/stranger.toml"
    for override in (
        f"test.the_wall_opens.with={stranger}",
        f" test = {{ new = {{ must = 'x', with = '{stranger}' }} }}",
    ):
        assert OUTSIDE in model.complaint("test", world="pyramid", overrides=[override])
    assert '"from"' in model.refusal("start", world="pyramid", overrides=[f"harker.from={stranger}"])
    write(folder.parent / "picture.svg", "<svg/>")
    write(pack / "more.toml", '[thing.sign]\nin = "yard"\npicture = "../../picture.svg"')
    assert "not a file within the pack's folder" in model.refusal("start", world=pack.name)
    write(pack / "more.toml", f'pddl = "{stranger}"')
    assert "not a file within the pack's folder" in model.refusal("start", world=pack.name)


def test_no_stored_run_leads_out_of_the_folder(model, folder, pack):
    troupe.Sim(folder.parent / "private").save(pack / "kept")
    loaded = model("load", path=f"{pack.name}/kept")["run"]
    fork = model("fork", run=loaded)["run"]
    for run in (loaded, fork):
        assert OUTSIDE in model.refusal("fork", run=run, overrides=["place.yard.name=court"])
    (pack / "kept/journal.sqlite").rename(folder.parent / "journal.sqlite")
    (pack / "kept/journal.sqlite").symlink_to(folder.parent / "journal.sqlite")
    assert OUTSIDE in model.refusal("load", path=f"{pack.name}/kept")


def listening(process):
    return [one.laddr for one in process.net_connections() if one.status == psutil.CONN_LISTEN]


def test_it_opens_no_port_unless_asked(model, folder):
    model("start", world="pyramid")
    [server] = [child for child in psutil.Process().children() if str(folder) in child.cmdline()]
    assert listening(server) == []


def test_over_http_it_answers_only_to_a_loopback_name(tmp_path):
    server = psutil.Popen([*SERVER, tmp_path, "--http=127.0.0.1:0"])
    try:
        while not listening(server):
            assert server.poll() is None
            time.sleep(0.05)
        [(host, port)] = listening(server)
        assert host == "127.0.0.1"
        with connected(f"http://{host}:{port}/mcp") as model:
            assert model("start", world="pyramid")["cast"] == ["harker"]
        for header, value, status in [("Host", "site.invalid", 421), ("Origin", "http://site.invalid", 403)]:
            request = HTTPConnection(host, port)
            request.request("POST", "/mcp", "{}", {"Content-Type": "application/json", header: value})
            assert request.getresponse().status == status
            request.close()
    finally:
        server.kill()
        server.wait()


def test_only_a_loopback_address_is_taken():
    assert loopback("[::1]:8000") == ("::1", 8000)
    for address in ("0.0.0.0:8000", ":8000", "localhost", "localhost:65536"):
        with pytest.raises(argparse.ArgumentTypeError):
            loopback(address)


def test_without_the_sdk_it_says_how_to_install_it(tmp_path):
    program = "import sys; sys.modules['mcp'] = None; from troupe.mcp import main; main()"
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True)
    assert done.returncode == 1
    assert b'pip install ".[mcp]"' in done.stderr
