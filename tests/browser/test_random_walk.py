"""Do anything, quickly, over a bad connection. What settles must be what a fresh visit to the address shows.

$WALKS sets the number of seeds for each page and lesson.
"""

import os
import random

import pytest

from wdro_viz.lessons import BUILT_IN, built_in
from wdro_viz.topics import TITLES, load_page

STARTS = [f"{page}?section={section.key}" for page in TITLES for section in load_page(page).sections]
STARTS += [f"lessons?lesson={key}" for key in BUILT_IN]
MOVES = 14
TYPED = {
    "formula": ["abs(z - theta)", "z >= 0.8", "(z - theta)^2 > 2"],
    "points": ["-1, 0.5, 2", "0.1 0.3 0.5 0.7", "11 12.5 19"],
    "pile_a": ["0, 1, 1", "2"],
    "low": ["-4", "-3.5"],
    "high": ["4", "3.5"],
}
# The visible part of each match, where a pointer would really land on it.
BOXES = """selector => [...document.querySelectorAll(selector)].map(e => {
    const { x, y, width, height } = e.getBoundingClientRect();
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    const isFree = width && (e.closest('.wv-stage') ?? e).contains(hit);
    return isFree && { x, y, width, height, key: e.parentNode.dataset.key };
}).filter(Boolean)"""


class Walker:
    def __init__(self, tab, line, rng):
        self.tab, self.line, self.rng, self.mouse, self.keyboard = tab, line, rng, tab.mouse, tab.keyboard
        self.first_entry = self.entry()

    def entry(self):
        return self.tab.page.evaluate("navigation.currentEntry.index")

    def any(self, selector):
        boxes = self.tab.page.evaluate(BOXES, selector)
        return self.rng.choice(boxes) if boxes else None

    def spot(self, box, across=0.5, down=0.5):
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def click(self, selector, times=1):
        if box := self.any(selector):
            for _ in range(times):
                self.mouse.click(*self.spot(box), delay=self.rng.choice([0, 0, 120]))
        return box

    def drag(self, start, end):
        self.mouse.move(*start)
        self.mouse.down()
        self.mouse.move(*end, steps=4)
        self.mouse.up()

    def drag_slider(self):
        # The far ends of n and the repeats are only slow.
        if box := self.any("[type=range]"):
            self.mouse.move(*self.spot(box))
            self.tab.page.wait_for_timeout(self.rng.choice([0, 300]))
            self.drag(*(self.spot(box, self.rng.uniform(0, 0.6)) for _ in range(2)))

    def key_slider(self):
        if box := self.any("[type=range]"):
            self.mouse.click(*self.spot(box, 0.3))
            key = self.rng.choice(["ArrowLeft", "ArrowRight"])
            for _ in range(self.rng.randint(1, 3)):
                self.keyboard.press(key)

    def pick(self):
        if self.click(".wv-controls select") and not self.click("option"):
            self.keyboard.press("Escape")

    def press_button(self):
        # Not the tour: the settings that wait outside a lesson are in no address. Lessons have walks of their own.
        self.click(
            ".wv-controls > .wv-button:not([data-key=tour]), .wv-controls .wv-toggle, .wv-ask button",
            self.rng.choice([1, 1, 3]),
        )

    def sweep(self):
        self.click("[aria-label=Play]")

    def type(self):
        box = self.click(", ".join(f"[data-key={name}] > :is(input, textarea)" for name in TYPED))
        if box and self.tab.page.evaluate("document.activeElement.parentNode.dataset.key") == box["key"]:
            self.keyboard.press("Control+a")
            self.keyboard.type(self.rng.choice(TYPED[box["key"]]))

    def drag_point(self):
        if box := self.any(".wv-stage[tabindex] path.point"):
            x, y = self.spot(box)
            self.drag((x, y), (x + self.rng.uniform(-90, 90), y + self.rng.uniform(-30, 30)))

    def remove_point(self):
        if box := self.any(".wv-stage[tabindex] path.point"):
            self.mouse.dblclick(*self.spot(box))

    def zoom(self):
        if box := self.any(".nsewdrag"):
            self.drag(self.spot(box, 0.2, 0.2), self.spot(box, self.rng.uniform(0.5, 0.9), 0.7))

    def turn(self):
        key = self.rng.choice(["PageDown", "PageDown", "PageUp"])
        for _ in range(self.rng.randint(1, 5) if self.tab.bar.count() else 0):
            self.keyboard.press(key)

    def go_elsewhere(self):
        if self.rng.random() < 2 / 3:
            self.click(".wv-tabs button")
        else:
            self.click("nav button")
            self.click("nav a")

    def go_back(self):
        if self.entry() > self.first_entry:
            self.tab.page.evaluate(self.rng.choice(["history.back()", "history.back()", "history.forward()"]))

    def open_dialog(self):
        if self.click("[data-key=share], [data-key=python]"):
            self.close_dialog()

    def close_dialog(self):
        if self.tab.page.locator("dialog[open]").count():
            self.keyboard.press("Escape")

    def slow_down(self):
        self.line.delay = self.rng.choice([0, 0.05, 0.2])

    def drop(self):
        self.line.cut()
        self.rng.choice([self.key_slider, self.turn, self.press_button])()
        self.line.mend()

    def walk(self):
        moves = [self.drag_slider, self.key_slider, self.pick, self.press_button, self.drag_point] * 3
        moves += [self.turn] * 10 * self.tab.bar.count()
        moves += [
            self.sweep,
            self.type,
            self.type,
            self.remove_point,
            self.zoom,
            self.go_elsewhere,
            self.go_back,
        ]
        moves += [self.go_back, self.open_dialog, self.slow_down, self.drop]
        for move in self.rng.choices(moves, k=MOVES):
            print(move.__name__)
            self.close_dialog()
            move()
            self.tab.page.wait_for_timeout(self.rng.choice([0, 0, 40, 250]))
        self.line.delay = 0
        self.tab.page.evaluate("document.activeElement.blur()")
        self.mouse.move(0, 0)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", "1"))))
@pytest.mark.parametrize("start", STARTS)
def test_a_walk_ends_where_its_address_leads(visit, line, forgetful_server, start, seed):
    rng = random.Random(f"{start} {seed}")
    if rng.random() < 0.5:
        line.mend(forgetful_server.port)
    if start.startswith("lessons"):
        start += f"&step={rng.randint(1, len(built_in(start.partition('=')[2]).steps))}"
    tab = visit(start, base=line.url)
    if not tab.bar.count() and tab.page.get_by_role("button", name="More").count() and rng.random() < 0.5:
        tab.click("More")
    walker = Walker(tab, line, rng)
    walker.walk()

    # What an address does not hold is put away: a dialog, a zoom, and the notices, which last until the next event.
    tab.settle()
    walker.close_dialog()
    for _ in range(2):
        tab.page.get_by_role("checkbox", name="Talk mode").click()
        tab.settle()
    for button in tab.page.get_by_role("button", name="Reset zoom").element_handles():
        button.click()
    fresh = visit(tab.settle().url, base=line.url)
    if tab.page.locator("[data-key=more][aria-expanded=true]").count():
        fresh.click("More")
    print(tab.url)
    tab.assert_same_as(fresh)
