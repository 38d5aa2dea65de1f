"""Runs the examples of outside minds against the real services."""

import json
import re
import runpy
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from troupe_client import MindError

ROOT = Path(__file__).resolve().parents[2]
HELPER = ROOT / "examples/python/helper.py"
LANGUAGE_MODEL = ROOT / "examples/python/language_model.py"

pytestmark = pytest.mark.usefixtures("outside")

PYRAMID = """
3 ada ask harker for map
8 ada hint
75 ada push eye
80 ada hint
85 ada push eye
90 ada south
"""

MUSEUM = """
3 ada hint
8 ada hint
13 ada east
18 ada lift goose
22 ada hint
27 ada west
32 ada set clock to nine
36 ada hint
41 ada east
46 ada north
51 ada up
58 ada hint
63 ada close shutter
"""


def in_order(story, *texts):
    rest = (event["text"] for event in story)
    for text in texts:
        assert any(text in line for line in rest), f"{text!r} is missing or out of order in {story}"


def test_the_helper_sees_a_player_through_the_pyramid_and_the_run_replays_without_it(
    simulate, binary, tmp_path
):
    run = simulate("pyramid", "harker", HELPER, "--ticks=100", "--data=kept", script=PYRAMID)
    in_order(
        run.story,
        "Harker gives Ada a brittle map",
        "the map shows more",
        "Harker leans hard on the south wall",
        "that Eye is meant to be pushed",
        "Ada pushes the Eye",
        "the Eye has further to go",
        "the wall opens",
        "Harker goes south",
    )
    assert {event["source"] for event in run.story if event["actor"] == "harker"} == {"outside"}
    assert "waiting for" not in run.errors

    def troupe(*args):
        return subprocess.run(
            [binary, *args], cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    exported = [json.loads(line) for line in troupe("export", "--data=kept").splitlines()]
    assert [event["text"] for event in exported] == [event["text"] for event in run.story]
    hint = json.loads(
        next(
            line for line in troupe("export", "--data=kept", "--full").splitlines() if "further to go" in line
        )
    )
    assert hint["reason"] == "help was asked for, and hidden_door is at half_open"
    replayed = troupe("replay", "kept")
    assert all(event["text"] in replayed for event in run.story)

    # Troupe's own mind takes him back, and can be explained and forked from there on.
    later = troupe("sim", "--resume=kept", "--ticks=220")
    assert "Harker" in later
    assert "believability faculty" in troupe("why", "harker", "--data=kept", "--tick=0..220")
    troupe("sim", "--fork=kept", "--at=150", "--data=fork")
    assert "the same story" in troupe("diff", "kept", "fork")


def test_replayable_the_helper_gives_the_same_story_every_time_in_the_museum_too(simulate):
    first, second = (
        simulate("museum", "hester", HELPER, "--ticks=66", script=MUSEUM, PYTHONHASHSEED=seed)
        for seed in "12"
    )
    in_order(
        first.story,
        "begin with the portrait",
        "the label on that key",
        "the wire from the clock",
        "Hester goes up",
        "never owned a paintbrush",
        "This is the seventh picture",
    )
    assert {event["source"] for event in first.story if event["actor"] == "hester"} == {"outside"}
    assert first.output == second.output


def test_the_helper_names_nothing_of_the_worlds_that_it_helps_in():
    packs = [
        path.read_text()
        for world in ("pyramid", "museum")
        for path in (ROOT / "worlds" / world).glob("*.toml")
    ]
    ids = set(re.findall(r"^\[(?:thing|place|cast|problem)\.(\w+)", "\n".join(packs), re.MULTILINE))
    assert {"eye", "goose", "harker"} <= ids
    named = ids & set(re.findall(r"\w+", HELPER.read_text().lower()))
    assert named <= {"key"}, "only Python's own `key=` may be there"


def test_the_helper_guides_a_player_in_real_time_and_then_gives_harker_back(troupe):
    run = troupe("pyramid", "--tick-ms=100")
    host, port = run.telnet.split(":")
    addresses = ["--world", run.world, "--bridge", run.bridge]
    helper = subprocess.Popen([sys.executable, HELPER, "--character=harker", *addresses])
    try:
        run.until("the helper has Harker", lambda: "helper:" in run.status())
        with socket.create_connection((host, int(port))) as player, player.makefile("rb") as lines:

            def play(typed, awaited):
                player.sendall(f"{typed}\r\n".encode())
                heard = b""
                while awaited.encode() not in heard:
                    heard += b" " + next(lines).strip()

            # Each step waits for the hint that leads to it.
            play("connect ada", "that Eye is meant to be pushed")
            play("push eye", "the Eye has further to go")
            play("push eye", "the wall opens")
            play("south", "Harker arrives")
            helped = run.story()
            helper.terminate()
            run.until("Harker is given back", lambda: "helper:" not in run.status())
            play("ask harker for map", "Harker gives you a brittle map")
    finally:
        helper.kill()
        helper.wait()
    since_ada = helped[next(at for at, event in enumerate(helped) if event["actor"] == "ada") :]
    assert {event["source"] for event in since_ada if event["actor"] == "harker"} == {"outside"}
    assert [event["source"] for event in run.story() if event["act"] == "give"] == ["response"]


@contextmanager
def mock_model(reply, key=None, refusal=lambda _: None):
    """An OpenAI-style server whose model is the function `reply`. `refusal` may give a status and headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            refusal({"authorization": self.headers["Authorization"]})
            self.send_error(405)

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if (given := self.headers["Authorization"]) != (key and f"Bearer {key}"):
                return self.send_error(401, f"{given} will not do")
            if refused := refusal(request):
                self.send_response(refused[0])
                for header in refused[1].items():
                    self.send_header(*header)
                return self.end_headers()
            content = reply(request) if self.path == "/v1/chat/completions" else None
            self.send_response(500 if content is None else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def test_a_model_is_shown_the_scene_and_its_choices_become_acts(simulate):
    requests = []
    answers = [
        ("give the brittle map to Ada", "{} | she wants it"),
        ("wait", "Let me think about that."),
        ("say WORDS", "{} | nothing comes to mind |"),
        ("say WORDS", 'Certainly!\n**{}** | to help | "Try the Eye \ud83d, chief."'),
    ]

    def reply(request):
        requests.append(request)
        prompt = request["messages"][0]["content"]
        words, answer = answers.pop(0) if answers and "Ada is here" in prompt else ("wait", "{} | idle")
        return answer.format(re.search(rf"^(\d+)\. {words}$", prompt, re.MULTILINE)[1])

    with mock_model(reply) as url:
        args = ["pyramid", "harker", LANGUAGE_MODEL, "--ticks=25", "--seed=7"]
        run = simulate(*args, script="3 ada ask harker for map\n10 ada hint\n15 ada wait", MODEL_URL=url)
    in_order(run.story, "Harker gives Ada a brittle map.", 'Harker says, "Try the Eye ?, chief."')
    assert "the model's answer was no use: 'Let me think about that.'" in run.errors
    last = requests[-1]["messages"][0]["content"]
    for shown in [
        "You are Harker",
        "Your lamp makes a small yellow room",
        "You are carrying nothing.",
        "that Eye is meant to be pushed",
        "Ada asks Harker for the brittle map.",
        "(Your last answer was no use.",
        "(You could not do that.",
    ]:
        assert shown in last
    assert {request["seed"] for request in requests} == {7}


def test_a_model_that_fails_fails_the_run(simulate):
    with mock_model(lambda _: None) as url:
        run = simulate("pyramid", "harker", LANGUAGE_MODEL, "--ticks=20", MODEL_URL=url)
    assert run.status == 1
    assert f"the model at {url} gave no answer: HTTP Error 500" in run.errors
    assert "Traceback" not in run.errors


def test_a_model_with_a_key_is_held_to_the_choices_by_a_schema(simulate):
    def reply(request):
        parts = request["response_format"]["json_schema"]["schema"]["properties"]
        say = next(choice for choice in parts["choice"]["enum"] if choice.endswith(". say WORDS"))
        return json.dumps({"choice": say, "why": "it is | dark", "words": "Mind the\nstep."})

    with mock_model(reply, key="sesame") as url:
        run = simulate("pyramid", "harker", LANGUAGE_MODEL, "--ticks=5", MODEL_URL=url, MODEL_KEY="sesame")
    in_order(run.story, 'Harker says, "Mind the step."')
    assert "sesame" not in run.output + run.errors


def test_a_server_that_takes_no_schema_is_asked_without_one(simulate):
    refused = []

    def refusal(request):
        if "response_format" in request:
            refused.append(request)
            return 400, {}

    def reply(request):
        return re.search(r"^\d+\. shrug$", request["messages"][0]["content"], re.MULTILINE)[0] + " | why not"

    with mock_model(reply, refusal=refusal) as url:
        run = simulate("pyramid", "harker", LANGUAGE_MODEL, "--ticks=25", MODEL_URL=url)
    in_order(run.story, "Harker shrugs", "Harker shrugs")
    assert len(refused) == 1


@pytest.fixture
def served_model():
    return runpy.run_path(str(LANGUAGE_MODEL))["served_model"]


def test_a_wrong_key_is_not_shown_even_if_the_server_quotes_it(served_model):
    with (
        mock_model(str, key="sesame") as url,
        pytest.raises(MindError, match=r"401.*check MODEL_KEY") as error,
    ):
        served_model(url, "local", 0, "barley")("Hello.")
    assert "barley" not in str(error.value)


def test_a_key_goes_neither_to_a_redirects_target_nor_to_a_proxy(served_model, monkeypatch):
    elsewhere = []
    with mock_model(str, refusal=elsewhere.append) as other:
        monkeypatch.setenv("http_proxy", other.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        moved = mock_model(str, key="sesame", refusal=lambda _: (302, {"Location": other}))
        with moved as url, pytest.raises(MindError, match="405"):
            served_model(url, "local", 0, "sesame")("Hello.")
    assert elsewhere == [{"authorization": None}]


@pytest.mark.parametrize(
    ("url", "key", "why"),
    [
        ("https://model.invalid/v1", "sesame\n", "has a newline"),
        ("http://model.invalid/v1", "sesame", "clear text"),
        ("http://127.0.0.1.invalid/v1", "sesame", "clear text"),
    ],
)
def test_a_key_that_cannot_be_sent_safely_is_refused_before_any_request(served_model, url, key, why):
    with pytest.raises(MindError, match=why) as error:
        served_model(url, "local", 0, key)
    assert "sesame" not in str(error.value)
