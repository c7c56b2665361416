"""A teacher in Chromium gives the 50-minute class to 200 simulated phones, which all vote at every question."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.timing import Row
from tests import classroom, harness
from wdro_viz.lessons import built_in

PHONES, GOAL = 200, 2.0
_TALKING = 3  # seconds between a reveal and the next step


def rows() -> Iterator[Row]:
    """From the teacher's key to 95% of 200 phones, beside the goal of 2 seconds"""
    steps, words, charts = built_in("class").steps, [], []
    with classroom.serve() as (server, link), harness.chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for address in (link, f"{server.url}/lessons?lesson=class&talk=true"):
            page.goto(address)
        for name in ("Invite the class", "On with the lesson"):
            page.get_by_role("button", name=name).click()
        with classroom.phones(server, PHONES) as phones:
            for number, step in enumerate(steps, 1):
                pressed = time.time()
                if number > 1:
                    page.keyboard.press("PageDown")
                classroom.wait_until(lambda at=number: all(at in phone.chart_at for phone in phones))
                if number > 1:
                    words.append(np.quantile([phone.words_at[number] - pressed for phone in phones], 0.95))
                    charts.append(np.quantile([phone.chart_at[number] - pressed for phone in phones], 0.95))
                if step.choices:
                    for phone in phones:
                        phone.vote(1)
                    page.get_by_text(f"{PHONES} of {PHONES} have voted").wait_for()  # so none is lost
                if step.question:
                    page.keyboard.press("PageDown")
                time.sleep(_TALKING)
    for what, times in (("question", words), ("first chart", charts)):
        yield f"The {what}, at the median step", float(np.median(times)), GOAL
        yield f"The {what}, at the slowest step ({np.argmax(times) + 2})", max(times), GOAL
