"""Measures what hides what on the stage, frame by frame. With WHOLE_DAY set, it watches a whole day."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import Page

SIZES = [(1280, 760), (390, 844)]
DAY = 1800
FRAMES_PER_TICK = 3
# The first and last tick, and where the camera is. Otherwise it is the opening, and the inn at its fullest.
WATCHES = (
    [(0, DAY, query) for query in ("", "?stay=green", "?stay=inn", "?stay=lane")]
    if os.environ.get("WHOLE_DAY")
    else [(0, 30, ""), (1200, 1270, "?stay=inn")]
)


@pytest.fixture
def rigged(visit):
    def start(web: str, query: str, size: tuple[int, int]) -> Page:
        def rig(page: Page) -> None:
            page.set_viewport_size({"width": size[0], "height": size[1]})
            page.add_init_script(f"{{{Path(__file__).with_name('overlaps.js').read_text()}}}")

        return visit(web, query, before=rig)

    return start


def test_nothing_hides_a_face_or_a_word_in_the_village(replay, rigged):
    web = replay("village", WATCHES[-1][1]).web
    recordings = {}
    for first, last, query in WATCHES:
        for size in SIZES:
            page = rigged(web, query, size)
            if (first, last) not in recordings:
                recordings[first, last] = page.evaluate("span => record(...span)", [first, last])
            seen = page.evaluate("args => play(...args)", [recordings[first, last], FRAMES_PER_TICK])
            page.close()
            counts = seen["counts"]
            print(first, last, query, size, counts)
            assert seen["faults"] == {}, (first, query, size)
            # Hiding every word would be one way to pass.
            assert counts["bubbles"] > counts["frames"] / 10
            assert counts["tags"] > 0.8 * counts["faces"] > counts["frames"]
            assert counts["passing"] < 0.05 * counts["faces"]
