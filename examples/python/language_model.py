"""A language model as a character's mind.

Set MODEL_URL to an OpenAI-style server, such as http://127.0.0.1:8080/v1, and MODEL_NAME if it needs one.
Or call `play` with any function from a prompt to a reply.
"""

import json
import os
import re
import sys
import urllib.request
from collections import deque
from collections.abc import Callable

from troupe_client import MindError, Settings, turns

IDLE_TICKS = 15
REPLY = re.compile(r"^\W*(\d{1,4})[^|\n]*\|([^|\n]*)(?:\|(.*))?$", re.MULTILINE)
FORM = "NUMBER | why you do it | your words for the part in capitals, if it has one"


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
        hints = [str(step) for puzzle in puzzles for hint in puzzle.behaviours for step in hint.steps]
        prompt = [
            f"You are {turn.sheet.get('name') or turn.me.title()}, a character in a story.\n\n{turn.look}",
            "\n- ".join(["Hints that you could give the others:", *(hints or ["none"])]),
            "\n".join(["The story so far:", *(story or ["It has just begun."])]),
            "\n".join(["You can:", *(f"{number}. {act.words}" for number, act in enumerate(acts))]),
            f"Choose one. Answer in one line: {FORM}",
        ]
        reply = model("\n\n".join(prompt))
        try:
            if not (parts := REPLY.search(reply)) or int(parts[1]) >= len(acts):
                raise ValueError(f"It must be one of the numbers, as {FORM}")
            act, words = acts[int(parts[1])], (parts[3] or "").strip().strip('"')
            turn.do(act.fill(words) if act.blanks else act, reason=parts[2].strip())
        except ValueError as error:
            print(f"tick {turn.tick}: the model's answer was no use: {reply[:200]!r}", file=sys.stderr)
            story.append(f"(Your last answer was no use. {error})")


def served_model(url: str, name: str, seed: int) -> Callable[[str], str]:
    def complete(prompt: str) -> str:
        messages = [{"role": "user", "content": prompt}]
        body = {"model": name, "messages": messages, "temperature": 0, "seed": seed, "max_tokens": 120}
        headers = {"Content-Type": "application/json"}
        try:
            request = urllib.request.Request(f"{url}/chat/completions", json.dumps(body).encode(), headers)
            with urllib.request.urlopen(request, timeout=120) as response:
                return str(json.load(response)["choices"][0]["message"]["content"])
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise MindError(f"the model at {url} gave no answer: {error}") from None

    return complete


if __name__ == "__main__":
    settings = Settings.from_args(description=__doc__)
    try:
        url = os.environ.get("MODEL_URL") or sys.exit("error: set MODEL_URL to the model's server")
        play(settings, served_model(url.rstrip("/"), os.environ.get("MODEL_NAME", "local"), settings.seed))
    except MindError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        pass
