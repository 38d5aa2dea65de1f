"""The Inspect panel and the story's reasons, with the real services."""

import json
import re
from pathlib import Path

from playwright.sync_api import Locator, Page, expect

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
# Ann does nothing but hum, and never whistles, because the lamp is out.
PACK = f"""
format = 1

[cast.ann]
name = "Ann {MARKUP}"
in = "room"

[place.room]
look = "Bare."

[thing.lamp]
in = "room"

[thread.hum]
in = "room"
rest = 1
binding = 90
do = [{{ say = "Hum {MARKUP}" }}, {{ pause = 2 }}, {{ say = "Ho." }}]

[thread.whistle]
in = "room"
when = "in(lamp, Me)"
do = {{ say = "Wheet." }}
"""
HIDE = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""
COUNT_INQUIRIES = """
    window.inquiries = 0;
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (text) {
        if (JSON.parse(text).request?.inspect) inquiries++;
        send.call(this, text);
    };
"""


def humming(tmp_path: Path) -> Path:
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/world.toml").write_text(PACK)
    return tmp_path / "pack"


def unfold(page: Page, name: str) -> Locator:
    section = page.locator(f"#{name}")
    expect(section).to_be_visible()
    if section.get_attribute("open") is None:
        section.locator("> summary").press("Enter")
    return section


def await_update(page: Page) -> None:
    tick = page.locator("#subject .when")
    expect(tick).not_to_have_text(tick.text_content())


def test_nothing_is_asked_while_nobody_looks(troupe, visit):
    def watch(page):
        page.clock.install()
        page.add_init_script(COUNT_INQUIRIES)

    page = visit(troupe("playground", "--tick-ms=100").web, before=watch)

    def inquiries_in_a_minute():
        before = page.evaluate("inquiries")
        for _ in range(3):
            page.clock.fast_forward(20_000)
            # The story goes on meanwhile, and any answer that was on its way arrives.
            lines = page.locator("#story p")
            expect(lines).not_to_have_count(lines.count())
        return page.evaluate("inquiries") - before

    assert inquiries_in_a_minute() == 0
    page.get_by_role("button", name="Inspect", exact=True).click()
    page.get_by_role("button", name="Tory", exact=True).click()
    await_update(page)
    assert inquiries_in_a_minute() > 0

    page.evaluate(HIDE, True)
    assert inquiries_in_a_minute() == 0
    page.evaluate(HIDE, False)
    await_update(page)
    page.get_by_role("button", name="Watch", exact=True).click()
    assert inquiries_in_a_minute() == 0


def test_a_line_leads_to_its_decision_by_keyboard(troupe, visit, tmp_path):
    run = troupe(humming(tmp_path), "--tick-ms=200")
    page = visit(run.web)
    line = page.locator("#story p", has_text="Hum").last
    expect(line).to_be_visible()
    page.keyboard.press("p")
    expect(page.locator("body")).to_have_attribute("data-state", "paused")

    page.get_by_role("log", name="Story").press("End")
    while "Hum" not in page.locator("#story p:focus").text_content():
        page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    card = page.get_by_role("dialog", name="Why this happened")
    event = [event for event in run.story() if "Hum" in event["text"]][-1]
    for words in (MARKUP, f"Tick{event['tick']}", "The thread faculty", "Tracing is off"):
        expect(card).to_contain_text(words)
    expect(card.locator("[data-key=Reason] dd")).to_have_text(
        f'Ann {MARKUP} turns to the thread "hum", because this is the room.'
    )
    expect(card.locator("[data-key=Logic] dd")).to_have_text("thread.hum")
    page.keyboard.press("Escape")
    expect(line).to_be_focused()

    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    decision = page.locator(".decision[open]")
    expect(decision.locator("> summary")).to_be_focused()
    expect(decision.locator("> summary")).to_contain_text(MARKUP)
    winner = decision.locator(".chosen")
    expect(winner).to_contain_text("thread.hum")
    expect(winner).to_contain_text(f"world.toml:{PACK.splitlines().index('[thread.hum]') + 1}")
    terms = re.findall(r"(?:drive|fit|binding|noise) ([+\u2212]\d+)", winner.locator("dl").text_content())
    total = sum(int(term.replace("\u2212", "-")) for term in terms)
    expect(winner.locator(".total")).to_have_text(str(total))
    expect(page.locator("#subject")).to_contain_text(MARKUP)
    expect(page.locator("img[onerror], b:text-is('bold')")).to_have_count(0)


def test_a_memory_is_shown_with_its_teller_and_the_grudge_that_it_left(troupe, visit, tmp_path):
    pack = humming(tmp_path)
    (pack / "ann.toml").write_text(
        f"""
        character = "ann"
        past.episode.kicked = {{ that = "did(bo, kick(me))", importance = 70, merit = -50, target = "me" }}
        past.episode.rumour = {{ that = "did(bo, take(lamp))", teller = "nan" }}
        past.relationship.bo = {{ familiarity = 20, liking = -40, trust = -10, worst = "kicked" }}
        past.called = {{ bo = "Bo {MARKUP}", nan = "Nan" }}
        """
    )
    page = visit(troupe(pack, "--tick-ms=200").web, "?inspect=ann")
    episodes, relationships = unfold(page, "episodes"), unfold(page, "relationships")
    expect(episodes.locator(".entry", has_text="took the lamp")).to_contain_text("Nan")
    for words in (MARKUP, "Liking \u221240", "kicked me"):
        expect(relationships).to_contain_text(words)
    expect(page.locator("img[onerror], b:text-is('bold')")).to_have_count(0)


def test_a_trace_id_can_be_copied(troupe, visit, tmp_path, monkeypatch, collector):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector)
    run = troupe(humming(tmp_path), "--tick-ms=200")
    page = visit(run.web, permissions=["clipboard-read", "clipboard-write"])
    page.locator("#story p").first.click()
    page.get_by_role("button", name="Copy", exact=True).click()
    expect(page.get_by_role("button", name="Copied", exact=True)).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert re.fullmatch("[0-9a-f]{32}", copied)
    assert copied in json.dumps(run.story("--traces"))


def test_updates_leave_the_reader_alone(troupe, visit, tmp_path):
    page = visit(troupe(humming(tmp_path), "--tick-ms=100").web, "?inspect=ann")
    page.locator("#moods > summary").click()
    unfold(page, "absence").get_by_role("combobox").fill("whistle")
    page.keyboard.press("Enter")
    expect(page.locator("#absence code").first).to_have_text("in(lamp, ann)")

    expect(page.locator("#story p").first).to_be_visible()
    await_update(page)
    latest = unfold(page, "decisions").locator(".decision").first
    key = latest.evaluate("fold => { fold.open = true; return fold.dataset.key }")
    first = page.locator(f".decision[data-key={json.dumps(key)}]")
    beliefs = unfold(page, "beliefs")
    beliefs.get_by_role("searchbox").fill("LAMP room")
    expect(beliefs.get_by_role("listitem")).to_have_text(["in(lamp, room) seen"])
    beliefs.get_by_role("combobox").select_option("Remembered")
    expect(beliefs).to_contain_text("No belief matches.")

    first.locator("> summary").focus()
    act = first.locator("dd code").first
    # Focus alone may leave it at the very edge, where one new row above would hide it.
    act.evaluate("code => { code.scrollIntoView({block: 'start'}); getSelection().selectAllChildren(code) }")
    # It is the fifth once the mind has forgotten it.
    expect(page.locator(".decision")).to_have_count(5)
    await_update(page)
    expect(first.locator("> summary")).to_be_focused()
    expect(act).to_be_in_viewport()
    assert page.evaluate("getSelection().toString()") == act.text_content()
    expect(page.locator("#moods")).not_to_have_attribute("open", "")

    page.locator("#story p").first.click()
    first.evaluate("fold => fold.open = false")
    expect(page.locator(".decision")).to_have_count(4)
    page.get_by_role("button", name="Show the decision").click()
    expect(page.locator("#decisions")).to_contain_text("no longer has the decision")


def test_a_puppets_directions_are_in_its_control_plan(troupe, visit):
    page = visit(troupe("playground", "--tick-ms=200").web, "?direct=tory")
    page.locator("#manners").get_by_role("button", name="Shy", disabled=False).click()
    page.get_by_role("button", name="Inspect", exact=True).click()
    expect(page.locator("#control-plan")).to_contain_text("Act shy")
    expect(page.locator("#subject")).to_contain_text("puppet")
    expect(page.locator("#plans")).to_have_text("Plans none")
    page.locator(".person[data-id=scout] > svg > g").dispatch_event("click")
    expect(page.locator("#subject h2")).to_have_text("Scout")
    expect(page).to_have_url(re.compile(r"\?inspect=scout$"))


def test_somebody_unknown_is_refused_in_a_sentence(troupe, visit):
    page = visit(troupe("playground").web, "?inspect=nobody")
    expect(page.locator("#inspect-refusal")).to_contain_text("nobody")
    expect(page.locator("#mind")).to_be_hidden()
    page.get_by_role("button", name="Tory", exact=True).click()
    expect(page.locator("#moods").get_by_role("img").first).to_have_accessible_name(re.compile("Norm "))
    expect(page.locator("#inspect-refusal")).to_be_empty()
