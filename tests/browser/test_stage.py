"""The stage with the real services: any world, any text, a lost bridge, and `troupe conform`."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

WORLDS = sorted(path.parent.name for path in (Path(__file__).parents[2] / "worlds").glob("*/world.toml"))
ICON = Path(__file__).parents[2] / "mind-body-bridge/web/icon.svg"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
PACK = f"""
format = 1
intro = "{MARKUP}"

[cast.tory]
from = "tory"

[place.room]
name = "room {MARKUP}"
look = "{MARKUP}"

[place.room.spot]
corner = {{ at = [0, 0], name = "corner {MARKUP}", look = "{MARKUP}" }}

[thing.crate]
name = "crate {MARKUP}"
look = "{MARKUP}"
in = "room"
"""
NIGHTFALL = """
format = 1

[place.garden]
look = "Roses."

[action.linger]
typed = "linger"
needs = "not dark(garden)"
then = "dark(garden)"
tell = "{actor} {linger} until dark."
"""
PICTURES = """
format = 1
start = "garden"

[place.garden]
picture = "garden.svg"
exits.in = "kitchen"

[place.kitchen]
picture = "broken.png"
exits.out = "garden"

[thing.oven]
in = "kitchen"
picture = "broken.png"
"""
PNG = b"\x89PNG\r\n\x1a\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3"><path d="M0 0H4V3H0Z" fill="teal"/></svg>'


def enter(page: Page, line: str) -> None:
    page.get_by_label("What you do").fill(line)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("world", WORLDS)
def test_every_place_of_a_world_is_drawn(troupe, visit, world):
    page = visit(troupe(world, "--tick-ms=200").web)
    expect(page.locator("body")).to_have_attribute("data-state", "live")
    for tab in page.locator("#places button").all():
        tab.click()
        expect(page.locator("#stage")).to_have_attribute("data-place", tab.get_attribute("data-id"))
        expect(page.locator(".backdrop")).to_be_visible()
    page.get_by_role("button", name="Play", exact=True).click()
    page.get_by_label("Your name").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.locator(".person[data-id=ada] > svg")).to_be_visible()


def test_the_view_follows_a_player(troupe, visit):
    page = visit(troupe("bakery", "--tick-ms=200").web, "?play")
    page.get_by_label("Your name").fill("Ada")
    page.keyboard.press("Enter")
    enter(page, "out")
    expect(page.get_by_role("log", name="Your story")).to_contain_text("Cobbles")
    expect(page.locator("#stage")).to_have_attribute("data-place", "lane")
    page.keyboard.press("ArrowUp")
    expect(page.get_by_label("What you do")).to_have_value("out")
    page.get_by_role("button", name="Leave", exact=True).click()
    expect(page.locator(".person[data-id=ada]")).to_have_count(0)


def test_a_swapped_body_is_drawn_in_its_new_shape(troupe, visit):
    run = troupe("playground", "--tick-ms=200")
    tory = visit(run.web).locator(".person[data-id=tory]")
    expect(tory).to_have_attribute("data-shape", "blob")
    subprocess.run([run.binary, "body", "swap", "tory", "figure", "--bridge", run.bridge], check=True)
    expect(tory).to_have_attribute("data-shape", "figure")


def test_a_place_is_painted_by_night_while_it_is_dark(troupe, visit, tmp_path):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/world.toml").write_text(NIGHTFALL)
    page = visit(troupe(tmp_path / "pack", "--tick-ms=200").web, "?play=Ada")
    expect(page.locator(".backdrop")).to_be_visible()
    expect(page.locator(".night")).to_have_count(0)
    enter(page, "linger")
    expect(page.locator(".night")).to_be_visible()


def test_the_starter_worlds_hatch_is_drawn_shut_until_it_is_opened(binary, troupe, visit, tmp_path):
    subprocess.run([binary, "new", tmp_path / "pack"], check=True)
    page = visit(troupe(tmp_path / "pack", "--tick-ms=100").web, "?play=Ada")
    hatch = page.locator(".exit[data-door=hatch]")
    expect(hatch).to_have_attribute("data-state", "shut")
    expect(hatch.locator(".label")).to_have_text("Up, shut")
    expect(page.locator("#whereabouts")).to_contain_text("shut")
    shut = hatch.locator("svg").inner_html()
    enter(page, "take oilcan")
    expect(page.locator("#told")).to_contain_text("You take")
    # A click on a shut door turns the buttons to it.
    hatch.locator(".art").click()
    expect(page.locator("#choice-subjects [aria-pressed=true]")).to_have_text("Hatch")
    for name, told in (("Oil the hatch", "You drip"), ("Open the hatch", "You open")):
        page.get_by_role("button", name=name).click()
        expect(page.locator("#told")).to_contain_text(told)
    expect(hatch).to_have_attribute("data-state", "open")
    assert hatch.locator("svg").inner_html() != shut


def test_a_place_is_its_own_picture_unless_that_is_broken(troupe, visit, tmp_path):
    pack = tmp_path / "pack"
    pack.mkdir()
    (pack / "world.toml").write_text(PICTURES)
    (pack / "garden.svg").write_text(SVG)
    (pack / "broken.png").write_bytes(PNG + b"and no more")
    page = visit(troupe(pack).web)
    expect(page.locator(".backdrop image")).to_be_visible()
    expect(page.locator("#scenery .dressing")).to_have_count(0)
    page.locator(".exit .art").click()
    expect(page.locator(".backdrop")).to_have_attribute("data-setting", "bakery")
    expect(page.locator("[data-id=oven] [data-piece=oven]")).to_be_visible()
    expect(page.locator(".backdrop image")).to_have_count(0)


def test_markup_stays_text(troupe, visit, tmp_path):
    pack = tmp_path / "pack"
    pack.mkdir()
    (pack / "world.toml").write_text(PACK)
    run = troupe(pack, "--tick-ms=200")
    director, player = visit(run.web, "?direct=tory"), visit(run.web, "?play=Ada")
    enter(player, f"say {MARKUP}")

    expect(director.locator(".bubble[data-id=ada]")).to_contain_text(MARKUP)
    for part in ("#story", "#places", "#whereabouts", "#everywhere", ".prop[data-id=crate]"):
        expect(director.locator(part)).to_contain_text(MARKUP)
    expect(player.locator("#told")).to_contain_text(MARKUP)
    for page in (director, player):
        expect(page.locator("img[onerror], b:text-is('bold')")).to_have_count(0)


def test_the_page_outlives_the_bridge(troupe, visit):
    # Chromium fetches a tab's icon after the page has loaded, and logs an error if the bridge dies meanwhile.
    def serve_icon(page: Page) -> None:
        page.route("**/icon.svg", lambda route: route.fulfill(path=ICON))

    # Tory must start nothing while the pages load, because his offers depend on what he is doing.
    run = troupe("playground", "--tick-ms=200", "--set=scout.autonomy=puppet", "--set=tory.autonomy=reactive")
    director, player = (visit(run.web, query, before=serve_icon) for query in ("?direct=tory", "?play=Ada"))
    expect(director.locator("#controls")).to_have_attribute("data-autonomy", "puppet")
    expect(player.get_by_label("What you do")).to_be_visible()
    # The bridge is back so soon that polling could miss the notice.
    for page in (director, player):
        page.evaluate("""() => {
            const notice = document.getElementById("notice");
            window.notices = [];
            const record = () => notices.push(notice.checkVisibility() && notice.textContent);
            new MutationObserver(record).observe(notice, {childList: true});
        }""")

    os.kill(run.pids["bridge"], signal.SIGKILL)
    for page in (director, player):
        page.wait_for_function("() => notices.at(-1) === ''")
        assert "Reconnecting" in page.evaluate("notices[0]")

    expect(director.locator("#whereabouts")).to_contain_text("Ada is")
    enter(player, "say I am back")
    expect(director.locator("#story")).to_contain_text("I am back")
    director.locator("#deeds").get_by_role("button", name="Greet", disabled=False).click()
    expect(player.locator("#told")).to_contain_text("Tory greets")


def test_the_stage_conforms(binary, visit):
    command = [binary, "conform", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as conform:
        try:
            address = re.search(r"ws://(.+)/ws", conform.stdout.readline())[1]
            # It provokes warnings on purpose.
            visit(address, "?drive", before=lambda page: page.add_init_script("console.warn = () => {}"))
            report, _ = conform.communicate(timeout=180)
        finally:
            conform.kill()
    assert conform.returncode == 0, report
