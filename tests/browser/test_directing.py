"""Directing from the page: by pointer, by keyboard and on a phone."""

import re
import time

from playwright.sync_api import Locator, Page, expect

WHERE = """() => Object.fromEntries([...document.querySelectorAll(".person")].map(
    ({dataset: {id, x, y, side, moving}}) => [id, {x, y, side, moving}]))"""


def offer(page: Page, label: str) -> Locator:
    return page.locator(".tray").get_by_role("button", name=label, exact=True, disabled=False)


def expect_autonomy(page: Page, autonomy: str) -> None:
    expect(page.locator("#controls")).to_have_attribute("data-autonomy", autonomy)


def shown(page: Page) -> tuple[list[str], dict[str, dict[str, str]]]:
    """The story, and where everybody is drawn."""
    return page.locator("#story p").all_text_contents(), page.evaluate(WHERE)


def tab_to(page: Page, target: Locator) -> None:
    expect(target).to_be_visible()
    for _ in range(100):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def puppets(troupe, tick_ms: int = 200):
    """A playground where nothing happens until somebody directs it."""
    still = ("--set=tory.autonomy=puppet", "--set=scout.autonomy=puppet")
    return troupe("playground", f"--tick-ms={tick_ms}", "--seed=1", *still)


def test_two_pages_direct_an_invitation_and_a_game(troupe, visit):
    run = puppets(troupe, tick_ms=400)
    tory, scout = pages = visit(run.web), visit(run.web)
    for page, name in ((tory, "Tory"), (scout, "Scout")):
        page.get_by_role("button", name="Direct", exact=True).click()
        page.get_by_role("button", name=name, exact=True).click()
        expect_autonomy(page, "puppet")

    offer(tory, "Invite").click()
    expect(scout.locator(".bubble[data-id=tory]")).to_be_visible()
    offer(scout, "Accept").click()
    for page in pages:
        expect(page.locator("#whereabouts")).not_to_contain_text("Scout is at the swings")
    offer(tory, "Stop").click()

    deadline = time.monotonic() + 90
    while True:
        story, where = shown(tory)
        acts = {(event["actor"], event["act"]) for event in run.story()}
        over = ("tory", "stop") in acts and all(person["moving"] == "false" for person in where.values())
        if over and (story, where) == shown(scout):
            break
        assert time.monotonic() < deadline, f"{story, where} is not at rest, or is not {shown(scout)}"

    assert {("tory", "invite"), ("scout", "accept"), ("scout", "move")} <= acts
    assert set(where) == {"tory", "scout"}
    told = [event["text"] for event in run.story() if event["text"]]
    assert story == told[: len(story)]


def test_releasing_gives_autonomy_back(troupe, visit):
    run = troupe("playground", "--tick-ms=100", "--set=scout.autonomy=puppet")
    page = visit(run.web, "?direct=tory")
    expect_autonomy(page, "puppet")
    page.get_by_role("radio", name="Reactive").check()
    expect_autonomy(page, "reactive")
    page.get_by_role("radio", name="Puppet").check()
    expect_autonomy(page, "puppet")

    page.locator(".prop[data-id=bench] .art").click()
    expect(page.locator("#whereabouts")).to_contain_text("Tory is at the bench")
    page.get_by_role("button", name="Let go", exact=True).click()
    expect(page.locator("#controls")).to_be_hidden()
    # Only an actor wanders off by itself.
    expect(page.locator("#whereabouts")).not_to_contain_text("Tory is at the bench", timeout=60_000)


def test_the_keyboard_is_enough(troupe, visit):
    page = visit(puppets(troupe).web)
    for name in ("Direct", "Tory"):
        tab_to(page, page.get_by_role("button", name=name, exact=True))
        page.keyboard.press("Enter")
    expect_autonomy(page, "puppet")

    tab_to(page, page.get_by_role("slider", name="Sad to happy"))
    page.keyboard.press("Home")
    expect(page.get_by_role("button", name="Withdraw Mood happy -100")).to_be_visible()

    tab_to(page, offer(page, "Greet"))
    page.keyboard.press("Space")
    expect(page.get_by_role("log", name="Story")).to_contain_text("Tory greets Scout")
    expect(page.locator("#deeds :focus")).to_contain_text("Greet")

    tab_to(page, page.get_by_text("Go anywhere"))
    page.keyboard.press("Enter")
    tab_to(page, page.locator("#everywhere").get_by_role("button", name="Bench"))
    page.keyboard.press("Enter")
    expect(page.locator("#whereabouts")).to_contain_text(re.compile("Tory is at the bench.*looks sad"))


def test_a_phone_never_scrolls_sideways(troupe, visit):
    page = visit(puppets(troupe).web, "?direct=tory", width=360, has_touch=True, reduced_motion="reduce")
    offer(page, "Greet").tap()
    bubble = page.locator(".bubble")
    expect(bubble).to_be_visible()
    box = bubble.bounding_box()
    assert 0 <= box["x"] <= 360 - box["width"]
    page.get_by_text("Go anywhere").tap()
    for mode in ("Direct", "Inspect", "Play", "Watch"):
        page.get_by_role("navigation", name="Modes").get_by_role("button", name=mode).tap()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, mode


def test_a_refusal_is_shown(troupe, visit):
    page = visit(puppets(troupe).web, "?direct=nobody")
    expect(page.locator("#toast")).to_contain_text("nobody")
    expect(page.get_by_text("Pick somebody to direct")).to_be_visible()


def test_withdrawing_a_direction_keeps_the_keyboards_place(troupe, visit):
    page = visit(puppets(troupe).web)
    page.get_by_role("button", name="Direct", exact=True).click()
    page.get_by_role("button", name="Tory", exact=True).click()
    offer(page, "Shy").click()
    chip = page.get_by_role("button", name="Withdraw Act shy")
    chip.press("Enter")
    expect(chip).to_have_count(0)
    expect(page.locator("#controls :focus")).to_have_count(1)
