"""Watch: where the camera goes, the headlines, and what a latecomer is told."""

import re

from playwright.sync_api import Page, expect
from scripted import Bridge, entity

RECORD_SHOTS = """() => {
    const [stage, timeline] = ["stage", "scrubber"].map(id => document.getElementById(id));
    window.shots = [[0, stage.dataset.place]];
    new MutationObserver(() => shots.push([timeline.valueAsNumber, stage.dataset.place]))
        .observe(stage, {attributeFilter: ["data-place"]});
}"""
# The buttons with a word that is spread over two lines.
BROKEN_WORDS = r"""() => [...document.querySelectorAll("button")].filter(button => {
    const texts = document.createTreeWalker(button, NodeFilter.SHOW_TEXT);
    while (button.checkVisibility() && button.clientWidth > 20 && texts.nextNode()) {
        for (const {0: word, index} of texts.currentNode.data.matchAll(/\p{L}+/gu)) {
            const range = new Range();
            range.setStart(texts.currentNode, index);
            range.setEnd(texts.currentNode, index + word.length);
            if (new Set([...range.getClientRects()].map(({top}) => top)).size > 1) return true;
        }
    }
}).map(button => button.outerHTML)"""


def watch_to_the_end(page: Page) -> list[tuple[int, str]]:
    """Each shot's first tick, and its place."""
    expect(page.get_by_role("slider", name="Timeline")).to_be_visible()
    page.evaluate(RECORD_SHOTS)
    page.get_by_label("Speed").select_option("1600")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("#pause")).to_have_text("Again")
    return page.evaluate("shots")


def unseen(events, shots) -> list[str]:
    """The events whose place was not on the stage as they began."""

    def place_at(tick: int) -> str:
        return [place for since, place in shots if since <= tick][-1]

    return [e["text"] for e in events if e["place"] not in (place_at(e["tick"]), place_at(e["tick"] - 1))]


def expect_place(page: Page, place: str) -> None:
    expect(page.locator("#stage")).to_have_attribute("data-place", place)


def test_left_alone_it_shows_the_roommates_story_to_its_end(replay, visit):
    run = replay("roommates", 100)
    shots = watch_to_the_end(visit(run.web))
    turns = [event for event in run.story if event["act"] in ("inform_problem", "propose", "buy", "surf")]
    assert [event["place"] for event in turns] == ["home", "home", "mart", "beach"]
    assert unseen(turns, shots) == []
    assert [place for _, place in shots] == ["home", "mart", "beach"]


def test_left_alone_it_shows_the_villages_lesson_and_quarrel(replay, visit):
    run = replay("village", 100)
    page = visit(run.web)
    shots = watch_to_the_end(page)
    lesson = [
        event
        for event in run.story
        if event["act"] in ("teach", "explain", "conclude", "learn") and event["tick"] <= run.tick_of("learn")
    ]
    quarrel = [e for e in run.story if e["act"] in ("inform_problem", "revising", "forget", "drive")]
    assert len(lesson) >= 4 and len(quarrel) >= 4
    assert unseen(lesson + quarrel, shots) == []
    assert len(shots) <= 10
    for event in lesson + quarrel:
        expect(page.locator("#story")).to_contain_text(event["text"])

    page.get_by_role("button", name="Who is where").click()
    expect(page.locator("#whereabouts")).to_be_in_viewport(ratio=0.5)
    expect(page.locator("#story p").last).to_be_in_viewport()

    # The second lesson was given during the quarrel.
    page.get_by_role("button", name="What did I miss?").click()
    expect(page.locator("#missed [data-place=bakery]")).to_contain_text("dough")
    assert quarrel[0]["text"] not in page.locator("#missed").text_content()


def test_a_latecomer_has_the_headlines_and_can_catch_up(replay, visit):
    run = replay("roommates", 100)
    first = visit(run.web)
    first.get_by_role("slider", name="Timeline").fill("100")
    expect_place(first, "beach")
    first.close()

    page = visit(run.web, width=390)
    expect_place(page, "beach")
    headlines = page.locator("#headlines li")
    expect(headlines.first).to_contain_text("rides a wave")
    expect(headlines.last).to_contain_text(
        next(e["text"] for e in run.story if e["act"] == "inform_problem")[:40]
    )
    expect(page.locator("#missed-count")).to_have_text(str(headlines.count()))

    ask = page.get_by_role("button", name="What did I miss?")
    ask.press("Enter")
    missed = page.get_by_role("list", name="What you missed").get_by_role("button")
    expect(missed).to_have_text([re.compile(words) for words in ("mart", "lottery ticket", "rides a wave")])
    missed.nth(1).press("Enter")
    expect_place(page, "mart")
    expect(page.locator("#missed-count")).to_be_empty()
    ask.click()
    ask.click()
    expect(page.locator("#missed")).to_have_text("You have missed nothing.")


def test_a_late_page_opens_on_the_liveliest_scene_and_what_led_up_to_it(visit):
    bridge = Bridge()
    page = visit("stage.test", before=bridge.attach)
    bridge.wait(0)
    common = {"args": [], "act": "say", "headline": "", "to": ""}
    past = [
        {"id": "1", "tick": "8", "character": "cat", "place": "loft", "interest": 55, "text": "Cat plots."},
        {"id": "2", "tick": "9", "character": "ann", "place": "hall", "interest": 20, "text": "Ann chats."},
    ]
    for perform in past:
        bridge.send(history={"number": 1, "performs": [perform | common]})
    bridge.send(answer={"number": 1, "ok": True})
    expect_place(page, "loft")
    expect(page.locator("#story p")).to_have_text(["Cat plots."])


def test_the_viewer_can_follow_or_stay_and_the_address_keeps_the_choice(visit):
    bridge = Bridge()
    page = visit("stage.test", before=bridge.attach)

    def news(tick: int, who: str, place: str) -> None:
        words = f"{who} makes news at {tick}."
        bridge.perform(
            str(tick), who, "wave", place=place, tick=str(tick), interest=70, headline=words, to=""
        )
        bridge.wait(300)

    news(1, "cat", "loft")
    expect_place(page, "loft")
    page.get_by_label("Follow somebody").select_option("ann")
    news(50, "cat", "loft")
    expect_place(page, "hall")
    assert page.url.endswith("?follow=ann")
    bridge.send(update={"entities": [entity("ann", "character", "loft")], "removed": []})
    bridge.wait(1000)
    expect_place(page, "loft")

    page.get_by_role("button", name="Stay").click()
    page.reload()
    expect(page.get_by_role("button", name="Stay")).to_have_attribute("aria-pressed", "true")
    news(100, "bob", "hall")
    expect_place(page, "loft")
    page.get_by_role("button", name="Roam").click()
    expect_place(page, "hall")


def test_steady_news_does_not_keep_the_camera_cutting(visit):
    bridge = Bridge()
    page = visit("stage.test", before=bridge.attach)
    rooms = [entity(f"room{i}", "place") for i in range(120)]
    people = [entity(f"c{i}", "character", f"room{i}") for i in range(120)]
    bridge.send(update={"entities": rooms + people, "removed": []})
    bridge.wait(0)
    page.evaluate(RECORD_SHOTS)
    for i in range(120):
        bridge.perform(
            str(i), f"c{i}", "wave", place=f"room{i}", tick=str(i + 1), interest=70, headline="News."
        )
    bridge.wait(0)
    assert 6 <= len(page.evaluate("shots")) <= 13


def test_every_mode_fits_the_screen_with_its_words_whole(troupe, visit):
    page = visit(troupe("village", "--tick-ms=200").web, "?direct=martha&inspect=martha&play=Ada")
    for mode in page.get_by_role("navigation", name="Modes").get_by_role("button").all():
        mode.click()
        for width, height in ((1280, 760), (844, 390), (390, 844)):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(BROKEN_WORDS) == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            for part in (".modes", "#map-toggle", ".stage-area"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
