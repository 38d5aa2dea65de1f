"""A language model as a character's mind.

Set MODEL_URL to an OpenAI-style server, such as http://127.0.0.1:8080/v1. Set MODEL_NAME and MODEL_KEY if it
needs them. Or call `play` with any function from a prompt to a reply.
"""

import json
import os
import re
import sys
from collections import deque
from collections.abc import Callable
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from troupe_client import MindError, Settings, turns

IDLE_TICKS = 15
REPLY = re.compile(r"^\W*(\d{1,4})[^|\n]*\|([^|\n]*)(?:\|(.*))?$", re.MULTILINE)
FORM = "NUMBER | why you do it | your words for the part in capitals, if it has one"


class Prompt(str):
    """The text for the model, with the numbered lines that it may choose among."""

    choices: list[str]


def play(settings: Settings, model: Callable[[str], str]) -> None:
    story: deque[str] = deque(maxlen=30)
    next_thought = 0
    for turn in turns(settings):
        story += turn.narration.splitlines()
        if turn.refusal:
            story.append(f"(You could not do that. {turn.refusal.reason})")
        has_news = turn.refusal or any(event.actor != turn.me for event in turn.events)
        if not has_news and turn.tick < next_thought:
            continue
        next_thought = turn.tick + IDLE_TICKS
        acts = [act for act in turn.acts if len(act.blanks) < 2 and "yourself" not in act.words]
        puzzles = [note for note in turn.annotations if note.what.name == "problem"]
        steps = [str(step) for puzzle in puzzles for hint in puzzle.behaviours for step in hint.steps]
        hints = [said for step in steps for said in re.findall(r'"(.+)"', step)]
        choices = [f"{number}. {act.words}" for number, act in enumerate(acts)]
        # The story comes last, or a small model loses sight of it behind the long list.
        sections = [
            f"You are {turn.sheet.get('name') or turn.me.title()}, a character in a story.\n\n{turn.look}",
            "\n- ".join(["Hints that you could give the others:", *(hints or ["none"])]),
            "\n".join(["You can:", *choices]),
            "\n".join(["The story so far:", *(story or ["It has just begun."])]),
            f"Choose what you do next. Answer in one line: {FORM}",
        ]
        prompt = Prompt("\n\n".join(sections))
        prompt.choices = choices
        reply = model(prompt)
        try:
            if not (parts := REPLY.search(reply)) or int(parts[1]) >= len(acts):
                raise ValueError(f"It must be one of the numbers, as {FORM}")
            act, words = acts[int(parts[1])], (parts[3] or "").strip().strip('"')
            turn.do(act.fill(words) if act.blanks else act, reason=parts[2].strip())
        except ValueError as error:
            print(f"tick {turn.tick}: the model's answer was no use: {reply[:200]!r}", file=sys.stderr)
            story.append(f"(Your last answer was no use. {error})")


def served_model(url: str, name: str, seed: int, key: str = "") -> Callable[[str], str]:
    post = poster(url, key)
    takes_schemas = True

    def complete(prompt: str) -> str:
        nonlocal takes_schemas
        messages = [{"role": "user", "content": prompt}]
        body = {"model": name, "messages": messages, "temperature": 0, "seed": seed, "max_tokens": 250}
        try:
            if takes_schemas and isinstance(prompt, Prompt):
                try:
                    return as_line(post(body | {"response_format": answer_format(prompt.choices)}))
                except HTTPError as error:
                    if error.code not in (400, 422):
                        raise
                    takes_schemas = False
            return post(body)
        except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
            why = str(error).replace(key, "KEY") if key else str(error)
            advice = "; check MODEL_KEY" if isinstance(error, HTTPError) and error.code in (401, 403) else ""
            raise MindError(f"the model at {url} gave no answer: {why}{advice}") from None

    return complete


def answer_format(choices: list[str]) -> dict[str, object]:
    """A small model seldom keeps to FORM, but a server can hold it to a JSON schema."""
    text = {"type": "string", "maxLength": 160}
    parts = {"choice": {"type": "string", "enum": choices}, "why": text, "words": text}
    schema = {"type": "object", "properties": parts, "required": [*parts], "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}


def as_line(reply: str) -> str:
    try:
        answer = json.loads(reply)
        return " | ".join(re.sub(r"[\s|]+", " ", answer[part]) for part in ("choice", "why", "words"))
    except (ValueError, LookupError, TypeError):
        # The server may have ignored the schema.
        return reply


def poster(url: str, key: str) -> Callable[[dict[str, object]], str]:
    """Makes the function that asks the server for one completion."""
    try:
        address = urlsplit(url)
    except ValueError as error:
        raise MindError(f"MODEL_URL is not a URL: {error}") from None
    is_local = re.fullmatch(r"localhost|::1|127(\.[0-9]{1,3}){3}", address.hostname or "")
    if not re.fullmatch(r"[!-~]*", key):
        raise MindError("MODEL_KEY has a newline, a space or some other character that no key has")
    if key and address.scheme != "https" and not is_local:
        raise MindError("MODEL_KEY would cross the network in clear text; give an https:// MODEL_URL")
    # A proxy would take the key off this machine.
    opener = build_opener(ProxyHandler({} if is_local else None))

    def post(body: dict[str, object]) -> str:
        request = Request(f"{url}/chat/completions", json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        if key:
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        with opener.open(request, timeout=120) as response:
            return str(json.load(response)["choices"][0]["message"]["content"])

    return post


if __name__ == "__main__":
    settings = Settings.from_args(description=__doc__)
    try:
        url = os.environ.get("MODEL_URL") or sys.exit("error: set MODEL_URL to the model's server")
        name, key = os.environ.get("MODEL_NAME", "local"), os.environ.get("MODEL_KEY", "")
        play(settings, served_model(url.rstrip("/"), name, settings.seed, key))
    except MindError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        pass
