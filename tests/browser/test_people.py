"""How people are drawn: their appearance, a pack's own pictures, and how they talk and sleep."""

import json
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import Locator, Page, expect

SHEET = '<svg xmlns="http://www.w3.org/2000/svg" width="80" height="160"><path d="M0 0H80V160H0Z"/></svg>'
YARD = """
format = 1

[place.yard.spot]
a = { at = [0, 0] }
b = { at = [10, 0] }
c = { at = [30, 0] }
d = { at = [40, 0] }
"""
TALK = 'thread.talk = { rest = 1, do = "greet bo saying What a long time it has been since we last met" }'
PUPPET = 'autonomy = "puppet"'
ASLEEP = f'{PUPPET}\nfacts = "asleep"'

DRAW = """async (people) => {
    const { makeShape } = await import("./body.js");
    const { stillPose } = await import("./pose.js");
    return people.map(([id, appearance]) => {
        const entity = { id, colour: "#4aa8e8", bearing: { params: {}, appearance } };
        const shape = makeShape(entity);
        shape.draw(stillPose(entity));
        return shape.node.outerHTML;
    });
}"""
# A face's features slide towards the side that it looks to.
FACES = """(wanted) => Object.entries(wanted).every(([id, side]) => {
    const [face, mouth] = [".face", ".mouth"].map(
        (part) => document.querySelector(`.person[data-id=${id}] ${part}`)?.getBoundingClientRect());
    return face && side * (mouth.x + mouth.width / 2 - face.x - face.width / 2) > face.width * 0.05;
})"""
# Whether an element has had four different heights, over all the frames so far.
MOVES = """(selector) => {
    const element = document.querySelector(selector);
    window.heights ??= new Set();
    if (element) heights.add(Math.round(element.getBBox().height));
    return heights.size >= 4;
}"""


@pytest.fixture
def stage(troupe, visit, tmp_path):
    """Shows a yard with these characters, each given as the body of its table."""

    def show(**cast: str) -> Page:
        pack = tmp_path / "pack"
        pack.mkdir()
        tables = (
            f'[cast.{name}]\nspot = "{spot}"\n{keys}\n'
            for spot, (name, keys) in zip("abcd", cast.items(), strict=False)
        )
        (pack / "world.toml").write_text(YARD + "".join(tables))
        (pack / "sheet.svg").write_text(SHEET)
        (pack / "broken.png").write_text("This is not a picture.")
        return visit(troupe(pack, "--tick-ms=200").web, "?inspect=bo")

    return show


def appearances(binary: Path) -> dict[str, list[str]]:
    """The words that an author may write for each key, by the schema."""
    schema = subprocess.run([binary, "schema", "character"], stdout=subprocess.PIPE, check=True).stdout
    keys = json.loads(schema)["definitions"]["Appearance"]["properties"]
    words = {key: spec.get("anyOf", [spec])[0].get("enum") for key, spec in keys.items() if key != "sheet"}
    assert all(words.values())
    return words


def person(page: Page, name: str) -> Locator:
    return page.locator(f".person[data-id={name}]")


def test_appearance_changes_the_drawing(stage, binary):
    alike = 'height = "medium", hair = "short"'
    page = stage(
        kit=f'{PUPPET}\nappearance = {{ {alike}, age = "child" }}',
        bo=f'{PUPPET}\nappearance = {{ {alike}, build = "burly", skin = "#123456" }}',
    )
    expect(person(page, "bo").locator(".face")).to_have_attribute("fill", "#123456")
    expect(page.locator('.portrait .face[fill="#123456"]').first).to_be_attached()
    child, smith = (person(page, name).locator("> svg > g").bounding_box() for name in ("kit", "bo"))
    assert child["height"] < 0.8 * smith["height"]
    assert child["width"] < 0.8 * smith["width"]

    for key, values in appearances(binary).items():
        drawings = page.evaluate(DRAW, [["bo", {key: value}] for value in values])
        assert len(set(drawings)) == len(values), f"Two values of {key} are drawn alike."

    crowd = [[f"extra_{n}", {}] for n in range(20)]
    undressed = page.evaluate(DRAW, crowd)
    assert len(set(undressed)) == len(crowd)
    assert page.evaluate(DRAW, crowd) == undressed
    page.evaluate("import('./appearance.js').then(({ varyBy }) => varyBy('another seed'))")
    assert page.evaluate(DRAW, crowd) != undressed


def test_a_picture_replaces_a_person_unless_it_is_broken(stage):
    sheet = 'picture = "sheet.svg"\nappearance.sheet = "2x4"'
    page = stage(
        ann=f"{sheet}\n{TALK}",
        bo=f'{PUPPET}\npicture = "sheet.svg"',
        cy=f'{PUPPET}\npicture = "broken.png"',
        di=f"{sheet}\n{ASLEEP}",
    )
    expect(person(page, "bo").locator(".frame")).to_have_attribute("viewBox", "0 0 1 1")
    expect(person(page, "bo").locator(".mouth")).to_have_count(0)
    expect(page.locator(".portrait image").first).to_be_attached()
    for name, frame in (("ann", "0 2"), ("ann", "1 2"), ("di", "0 3"), ("di", "1 3")):
        selector = f'.person[data-id={name}] .frame[viewBox="{frame} 1 1"]'
        page.wait_for_function("(selector) => document.querySelector(selector)", arg=selector)

    page.wait_for_function(
        "() => performance.getEntriesByType('resource').some(({name}) => name.endsWith('.png'))"
    )
    expect(person(page, "cy").locator(".mouth")).to_be_visible()
    expect(person(page, "cy").locator("image")).to_have_count(0)


def test_a_speaker_and_her_listener_face_each_other_while_a_sleeper_sleeps(stage):
    # Each of the two has a neighbour on the far side, whom they would otherwise look at.
    page = stage(cy=PUPPET, ann=TALK, bo=PUPPET, di=ASLEEP)
    page.wait_for_function(FACES, arg={"ann": 1, "bo": -1})
    page.wait_for_function(MOVES, arg=".person[data-id=ann] .mouth")

    expect(person(page, "di").locator(".quilt")).to_be_visible()
    expect(person(page, "di").locator(".eye").first).to_have_attribute("ry", "0")
    expect(person(page, "cy").locator(".quilt")).to_be_hidden()
