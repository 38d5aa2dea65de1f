"""The stage's Society mode: ties, the spread of news, interviews, and who may see them."""

import json
import subprocess
from typing import Any

import pytest
from playwright.sync_api import Page, WebSocketRoute, expect
from scripted import WEB, entity, file_of

LONG = "Wolfeschlegelsteinhausenbergerdorff" * 2 + "Featherton"
PACK = """
format = 1
start = "yard"

[place.yard]
exits.north = "lane"

[place.lane]
exits.south = "yard"

[thing.key]
in = "yard"

[cast.nan]
autonomy = "reactive"
toward.tom.relation = "friend"

[cast.tom]
in = "lane"
lies = "hide"
autonomy = "reactive"
toward.nan.relation = "adversary"

[cast.tom.past.episode]
raid = { that = "did(me, raid)", importance = 70, merit = -50 }

[action.raid]
typed = "raid the poor box"
is = "shameful"
tell = "{actor} {raid} the poor box."

[news.debt]
about = "tom"
text = "Tom owes the miller <b>ten</b> pounds"
known_to = ["nan"]
"""
# How many faces and names overlap somebody else's, or are outside the picture.
CROWDED = """() => {
    const room = document.querySelector("#sociogram").getBoundingClientRect();
    const boxes = [...document.querySelectorAll(".member > *")]
        .filter((part) => part.checkVisibility())
        .map((part) => [part.parentElement.dataset.id, part.getBoundingClientRect()]);
    const isRound = (a) => a.width === a.height;
    const meet = (a, b) => isRound(a) && isRound(b)
        ? Math.hypot(a.x - b.x, a.y - b.y) < a.width
        : a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const isOut = (a) => a.x < room.x || a.right > room.right || a.y < room.y || a.bottom > room.bottom;
    const isCovered = (id, a) => boxes.some(([other, b]) => id !== other && meet(a, b));
    return boxes.filter(([id, a]) => isOut(a) || isCovered(id, a)).length;
}"""


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "yard").mkdir()
    (tmp_path / "yard/world.toml").write_text(PACK)
    return tmp_path / "yard"


def enter(page: Page, label: str, line: str) -> None:
    page.get_by_label(label, exact=True).fill(line)
    page.keyboard.press("Enter")


def test_a_remark_and_an_insult_show_in_society_and_not_in_play(troupe, visit, pack):
    run, sent = troupe(pack, "--tick-ms=100"), []
    page = visit(run.web, "?society")
    halves = page.locator('.tie[data-key="nan tom"] path:not(.thread)')
    expect(halves).to_have_class(["warm", "cold"])

    ada = visit(run.web, "?play=Ada", before=lambda page: record(page, sent))
    enter(ada, "What you do", "say Nan, you are a fool")
    expect(page.get_by_role("list", name="Lately")).to_contain_text("Nan likes Ada less")
    enter(ada, "What you do", "say Nan, Tom took the key")
    page.get_by_role("list", name="News").get_by_role("button", name="Tom took").click()
    tellers = page.get_by_role("list", name="Who told whom").get_by_role("button")
    expect(tellers).to_contain_text(["Ada passed it on. They are a player.", "Nan was told by Ada"])
    expect(page.locator('.telling[data-key="ada>nan"]')).to_have_count(1)
    assert sent and not [frame for frame in sent if '"inspect"' in frame]

    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".member, .tie, #society li")).to_have_count(0)
    assert "Tom" not in "".join(page.locator("#society, #sociogram").all_text_contents())


def record(page: Page, frames: list[Any]) -> None:
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: frames.append(frame)))


def test_an_interview_by_keyboard_leads_to_the_news_and_back(troupe, visit, pack):
    run = troupe(pack, "--tick-ms=100")
    page = visit(run.web, "?society")
    page.get_by_role("list", name="People").get_by_role("button", name="Nan").press("Enter")
    expect(page.get_by_role("heading", name="Nan")).to_be_focused()
    expect(page.get_by_role("list", name="Feelings")).to_contain_text("Their liking: \N{MINUS SIGN}50")
    enter(page, "A question for Nan", "What have you heard about Tom?")
    log = page.get_by_role("log", name="Interview")
    expect(log.locator(".answer")).to_contain_text("owes the miller <b>ten</b> pounds")
    log.get_by_role("button", name="See it spread").press("Enter")
    expect(page.get_by_role("list", name="Who told whom")).to_contain_text("Nan knew it from the start")

    page.reload()
    expect(page.locator("#society-title")).to_contain_text("owes the miller")
    page.locator(".member[data-id=tom]").click()
    enter(page, "A question for Tom", "Did you raid the poor box?")
    expect(log.locator(".answer")).to_have_count(1)
    expect(log.locator(".lie")).to_have_count(0)
    page.get_by_label("Ask as").select_option("nan")
    enter(page, "A question for Tom", "Did you raid the poor box?")
    expect(log.locator(".lie")).to_contain_text("That is a lie, told to hide a deed")
    page.keyboard.press("Escape")
    expect(page.locator("#society-tellers [data-person=tom]")).to_be_focused()
    assert not [event for event in run.story() if "heard about" in event["text"]]


def test_a_token_is_shown_only_the_minds_that_it_may_read(troupe, binary, browser, pack, tmp_path):
    keys = tmp_path / "keys"
    subprocess.run([binary, "keys", "--dir", keys], check=True, stdout=subprocess.DEVNULL)
    limited = [binary, "token", "director", "--name", "nans", "--only", "nan", "--dir", keys]
    subprocess.run(limited, check=True, stdout=subprocess.DEVNULL)
    run = troupe(pack, "--keys", str(keys))
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(f"https://{run.web}/?society")
        refusal = page.locator("#society-refusal")

        def give(folder):
            page.get_by_role("dialog").get_by_label("Token").fill((keys / folder / "token").read_text())
            page.get_by_role("button", name="Come in", exact=True).click()

        for scope in ("player", "renderer"):
            give(scope)
            expect(refusal).to_contain_text("Society needs the right to read minds")
            expect(refusal).to_contain_text(f"has {scope}")
            expect(page.locator(".member, #society li:visible")).to_have_count(0)
            page.get_by_role("button", name="Token", exact=True).click()
        give("nans")
        expect(refusal).to_contain_text("This leaves out 1 mind that cannot be read")
        expect(page.locator('.tie[data-key="nan tom"] path')).to_have_class(["thread", "warm"])


class Town:
    """A scripted bridge. Each person likes the next. Those in `tellers` have one rumour, or saw it happen."""

    def __init__(self, size: int, tellers: dict[int, int | None]) -> None:
        self.size, self.tellers = size, tellers
        self.asked: list[str] = []

    def attach(self, page: Page) -> None:
        page.route("**/*", lambda route: route.fulfill(path=WEB / file_of(route.request.url)))
        page.route_web_socket("**/ws", lambda socket: socket.on_message(lambda text: self.hear(socket, text)))

    def hear(self, socket: WebSocketRoute, text: str | bytes) -> None:
        def send(**message: Any) -> None:
            socket.send(json.dumps(message))

        message = json.loads(text)
        if "hello" in message:
            people = [entity(f"p{n}", "character", "hall", name=self.name(n)) for n in range(self.size)]
            send(welcome={"moods": {}, "tickMs": 1000, "start": "hall"})
            entities = [entity("hall", "place"), *people]
            send(snapshot={"entities": entities, "first": True, "last": True, "paused": False})
        elif request := message.get("request"):
            if who := request.get("inspect", {}).get("character", "").partition("p")[2]:
                self.asked.append(who)
                send(inspected={"number": request["number"], "json": json.dumps(self.mind(int(who)))})
            send(answer={"number": request["number"], "ok": True, "refusal": ""})

    def name(self, n: int) -> str:
        return LONG if n == 1 else f"Number {n}"

    def mind(self, n: int) -> dict[str, Any]:
        liked = (n + 1) % self.size
        feeling = {
            "who": f"p{liked}",
            "name": self.name(liked),
            "relation": "friend",
            "liking": 50,
            "trust": 0,
        }
        teller = self.tellers.get(n)
        episode = {
            "claim": "fell(bridge)",
            "text": "The bridge fell",
            "source": "seen" if teller is None else "told",
            "grounds": "witnessed it" if teller is None else f"was told by {self.name(teller)}",
            "teller": None if teller is None else {"id": f"p{teller}"},
            "learned": n,
            "strength": 50,
            "is_believed": True,
        }
        return {"tick": 1, "relationships": [feeling], "episodes": [episode] if n in self.tellers else []}


@pytest.mark.parametrize(("size", "width"), [(12, 390), (120, 1280)])
def test_everybody_has_a_seat_and_a_rumour_is_traced_through_each_teller(visit, size, width):
    town = Town(size, {0: None, **{n: n // 2 for n in range(1, size // 2)}})
    page = visit("stage.test", "?society", width, before=town.attach, reduced_motion="reduce")
    expect(page.locator("#sociogram-title")).to_contain_text("Who likes whom")
    expect(page.locator(".member")).to_have_count(size)
    expect(page.locator(".tie")).to_have_count(size)
    assert page.evaluate(CROWDED) == 0
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert max(town.asked.count(who) for who in town.asked) <= 2, (
        "a mind was read again, though nothing happened"
    )

    page.get_by_role("button", name="The bridge fell").click()
    expect(page.locator(".telling")).to_have_count(size // 2 - 1)
    tellers = page.get_by_role("list", name="Who told whom").get_by_role("listitem")
    expect(tellers).to_have_count(size // 2)
    expect(tellers.nth(3)).to_have_text("Number 4 was told by Number 2.")
    slider = page.get_by_label("How far it has spread")
    slider.press("Home")
    expect(page.locator(".telling")).to_have_count(0)
    slider.press("ArrowRight")
    expect(page.locator(".telling")).to_have_attribute("data-key", "p0>p1")
    expect(slider).to_have_attribute("aria-valuetext", f"{LONG} was told by Number 0.")
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_large_cast_is_directed_from_a_list_of_names(visit):
    page = visit("stage.test", "?direct", before=Town(30, {}).attach)
    page.locator("#portraits").get_by_label("Character").select_option(label="Number 17")
    expect(page.locator("#portraits button")).to_have_text(["Number 17"])


def test_a_circle_of_tellers_and_one_who_has_forgotten_are_each_listed_once(visit):
    town = Town(6, {0: 2, 2: 3, 3: 0, 5: 4})
    page = visit("stage.test", "?society&news=fell(bridge)", before=town.attach)
    expect(page.locator("#society-tellers li")).to_have_count(5)
    expect(page.locator("#society-tellers [data-person=p4]")).to_contain_text("no memory of it now")
    expect(page.locator(".telling")).to_have_count(4)
    page.locator("#society-tellers [data-person=p3]").click()
    expect(page.locator("#society-feelings [data-person=p2]")).to_contain_text("Their liking: 50")
