"""Play's buttons, its fit on a phone, and words that stay whole on every panel's buttons."""

import re

import pytest
from playwright.sync_api import Locator, Page, expect

PHONE = {"width": 390, "height": 844}
LONG = "Wolfeschlegelsteinhausenbergerdorff" * 2 + "Featherton"
PACK = f"""
format = 1
start = "yard"

[place.yard]
exits.north = "lane"

[place.lane]
exits.south = "yard"

[thing.key]
in = "yard"

[thing.ruby]
in = "lane"

[cast.nan]
autonomy = "reactive"

[cast.wolf]
name = "{LONG}"
autonomy = "puppet"
toward.nan.relation = "friend"
"""
# The buttons that have a word on two lines, or words that spill out, or that are wider than the screen.
BROKEN = """() => [...document.querySelectorAll(".modes button, .panel button")].filter((button) => {
    if (!button.checkVisibility()) return false;
    const texts = document.createTreeWalker(button, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/\\p{L}+/gu)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map(({top}) => Math.round(top))).size > 1) return true;
        }
    }
    const isClipped = getComputedStyle(button).overflowX !== "visible";
    const spills = !isClipped && button.scrollWidth > button.clientWidth + 1;
    return spills || button.offsetWidth > innerWidth;
}).map((button) => button.textContent)"""


@pytest.fixture
def yard(troupe, tmp_path):
    (tmp_path / "yard").mkdir()
    (tmp_path / "yard/world.toml").write_text(PACK)
    return troupe(tmp_path / "yard", "--tick-ms=100")


def button(page: Page, name: str) -> Locator:
    return page.locator("#play").get_by_role("button", name=name, exact=True)


def test_a_thumb_can_play_and_the_box_to_type_in_stays_on_screen(yard, visit):
    page = visit(yard.web, "?play=Ada", has_touch=True, is_mobile=True)
    page.set_viewport_size(PHONE)
    told, line = page.locator("#told"), page.get_by_label("What you do")
    button(page, "Key").tap()
    expect(page.locator("#play")).not_to_contain_text("ruby", ignore_case=True)
    button(page, "Take the key").tap()
    expect(told).to_contain_text("You take a key")
    expect(button(page, "Drop the key")).to_be_enabled()
    expect(page.locator("#choices [aria-disabled=false]", has_text="Take the key")).to_have_count(0)

    button(page, "Nan").tap()
    button(page, "Ask Nan…").tap()
    button(page, "…for news").tap()
    expect(told).to_contain_text("What's the news?")
    button(page, "Ask Nan why").tap()
    expect(told).to_contain_text("Why is that?")
    expect(line).to_be_in_viewport(ratio=1)
    small = (
        "all => all.filter(b => b.checkVisibility() && Math.min(b.offsetWidth, b.offsetHeight) < 44).length"
    )
    assert page.locator("#play button").evaluate_all(small) == 0
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
        390,
        844,
    ]

    # The phone's keyboard takes the lower part of the screen.
    line.tap()
    page.set_viewport_size({**PHONE, "height": 480})
    expect(page.locator("header")).to_be_hidden()
    expect(line).to_be_in_viewport(ratio=1)
    expect(told.locator("p").last).to_be_in_viewport()
    page.set_viewport_size(PHONE)

    button(page, "Here").tap()
    button(page, "Go north").tap()
    expect(button(page, "Ruby")).to_be_visible()
    expect(button(page, "Nan")).to_have_count(0)


def test_a_keyboard_goes_through_the_buttons_and_fills_in_a_blank(yard, visit):
    page = visit(yard.web, "?play=Ada")
    button(page, "Here").press("ArrowRight")
    expect(button(page, "Nan")).to_be_focused()
    for key in ("Enter", "Tab"):
        page.keyboard.press(key)
    expect(button(page, "Greet Nan")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_label("What you do")).to_be_focused()

    button(page, "Say to Nan…").press("Enter")
    expect(page.locator("#blank")).to_contain_text("Say to Nan…")
    page.keyboard.type("go north")
    page.keyboard.press("Enter")
    expect(page.locator("#told")).to_contain_text(re.compile('You say.*"go north', re.IGNORECASE))
    expect(page.locator("#blank")).to_be_hidden()
    expect(page.locator("#stage")).to_have_attribute("data-place", "yard")


def test_the_buttons_of_somebody_who_leaves_are_greyed_and_then_put_away(yard, visit):
    page, bo = visit(yard.web, "?play=Ada"), visit(yard.web, "?play=Bo")
    button(page, "Bo").click()
    greet = button(page, "Greet Bo")
    greet.hover()
    # The moment passes by itself, so the page notes it.
    greet.evaluate(
        "b => new MutationObserver(() => { window.greyed ||= b.ariaDisabled }).observe(b, {attributes: true})"
    )
    button(bo, "Go north").click()
    expect(button(page, "Here")).to_have_attribute("aria-pressed", "true")
    assert page.evaluate("window.greyed") == "true"
    expect(button(page, "Bo")).to_have_count(0)


def test_no_word_breaks_in_a_button_though_a_name_has_80_letters(yard, visit):
    page = visit(yard.web, "?play=Ada", width=390)
    button(page, LONG).click()
    expect(button(page, f"Greet {LONG}")).to_have_text("Greet Wolfeschle…")
    assert page.evaluate(BROKEN) == []
    for mode, row, shown in [
        ("Direct", "#portraits [data-key=nan]", "#remarks button"),
        ("Inspect", "#subjects [data-key=wolf]", "#interview"),
        ("Interview", "#openers button:last-child", "#testimony .answer"),
    ]:
        page.get_by_role("button", name=mode, exact=True).click()
        page.locator(row).click()
        expect(page.locator(shown).first).to_be_visible()
        assert page.evaluate(BROKEN) == [], mode
        assert page.evaluate("document.documentElement.scrollWidth") == 390, mode
