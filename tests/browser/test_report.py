"""Opens an experiment's report, as a file."""

import csv
import subprocess

import pytest
from playwright.sync_api import expect

# `ratio` divides by nought in the condition `broken`, whose runs therefore fail.
EXPERIMENT = """
name = "Cars & <b>stances</b>"
about = "<img src='absent.png' onerror='document.title = 1'>"
world = "roommates"
ticks = 100
seeds = 3
set = "jack.toward.steve.relation=friend"
condition.fair = { set = "steve.stance=fair" }
condition.rude = { set = "steve.stance=rude", name = '"><script>document.title = 2</script>' }
condition.broken = { ticks = 1 }
interview.wants = { ask = "What do you want?", name = "<img src='absent.png'>", at = 1 }
network = {}

[measure]
ticket = { first = "has_ticket(jack)" }
talk = { count = "did(_, _), Part is tick / 30", by = "Part" }
ratio = { end = "Value is 99 / (tick - 1)" }
acts = { count = "did(_, _)", every = 25 }
"""

PAINT = "element => getComputedStyle(element).backgroundColor"


@pytest.fixture(scope="module")
def results(binary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    (folder / "cars.toml").write_text(EXPERIMENT)
    assert subprocess.run([binary, "experiment", "cars.toml"], cwd=folder).returncode == 1
    return folder / "cars-results"


@pytest.fixture
def page(browser, results):
    """The test fails if the report logs anything, or asks for anything but itself."""
    page, asked, logged = browser.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: logged.append(message.text))
    page.goto((results / "report.html").as_uri())
    yield page
    assert (asked, logged) == ([page.url], [])
    page.close()


def test_an_authors_words_are_shown_as_text(page):
    expect(page).to_have_title("Cars & <b>stances</b>")
    expect(page.locator("#conditions")).to_contain_text('"><script>document.title = 2</script>')
    expect(page.locator("script, img, h1 b")).to_have_count(0)


def test_each_mean_is_the_tables_and_says_what_it_rests_on(page, results):
    with (results / "summary.csv").open() as table:
        summary = next(csv.DictReader(table))
    mean, low, high = (f"{float(summary[key]):.1f}" for key in ("mean", "ci_low", "ci_high"))
    rows = page.locator("#measure-ticket tbody tr")
    expect(rows.nth(0)).to_contain_text(f"{mean}{low} to {high}3 runs")
    expect(rows.nth(1)).to_contain_text("0 runs3 never")
    expect(rows.nth(2)).to_contain_text("0 runs3 failed")
    expect(page.locator("#failed tbody tr")).to_have_count(3)

    # The mean is drawn inside its interval, and among its runs.
    def centres(selector):
        boxes = [mark.bounding_box() for mark in rows.nth(0).locator(selector).all()]
        return [box["x"] + box["width"] / 2 for box in boxes]

    assert centres(".mean") == pytest.approx(centres(".interval"), abs=1)
    assert min(centres(".run")) < centres(".mean")[0] < max(centres(".run"))
    expect(page.locator("#measure-talk figure").first.locator(".trail")).to_have_count(3)


def test_a_curve_rises_with_its_means_and_stays_in_its_band(page, results):
    with (results / "series_summary.csv").open() as table:
        means = [float(row["mean"]) for row in csv.DictReader(table) if row["condition"] == "fair"]
    curve, band = (page.locator(f"#measure-acts .{part}.colour-0") for part in ("curve", "band"))
    points = [point.split(",") for point in curve.get_attribute("d").strip("M").removesuffix("h0").split()]
    rises = [float(points[0][1]) - float(y) for _, y in points]
    assert [rise / rises[-1] for rise in rises] == pytest.approx(
        [(mean - means[0]) / (means[-1] - means[0]) for mean in means], abs=0.01
    )
    line, area = (
        part.evaluate("path => { const b = path.getBBox(); return [b.y, b.width] }") for part in (curve, band)
    )
    assert area[0] <= line[0]
    assert area[1] == line[1] > 0


def test_it_quotes_answers_and_draws_each_conditions_network(page, results):
    with (results / "answers.csv").open() as table:
        answer = next(csv.DictReader(table))
    expect(page.locator("#interview-wants tbody tr").first).to_contain_text(answer["text"])
    drawings = page.locator(".network")
    expect(drawings).to_have_count(3)
    expect(drawings.first.locator(".person text")).to_have_text(["Jack", "Steve"])
    expect(drawings.first.locator("path.likes", has_text="Jack toward Steve: liking")).to_have_count(1)


def test_it_follows_a_dark_screen_prints_on_white_and_fits_a_phone(page):
    body = page.locator("body")
    light = body.evaluate(PAINT)
    page.emulate_media(color_scheme="dark")
    assert body.evaluate(PAINT) != light
    page.emulate_media(media="print")
    assert body.evaluate(PAINT) == "rgb(255, 255, 255)"
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
