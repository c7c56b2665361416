"""The queue for long work."""

import threading
import time

from wdro_viz.ui.turns import Stage, Turns


def work(turns, seconds, finished, name):
    with turns.joined():
        turns.enter(Stage.PAGE)
        for _ in range(round(seconds / 0.002)):
            while not (turns.is_mid_turn() or turns.wait(0.01)):
                spin(0.0002)  # as drawing a progress bar does
            spin(0.002)
        finished.append(name)


def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def test_a_crowd_gets_through_and_a_heavy_request_finishes_last():
    turns, finished = Turns(), []
    jobs = [("heavy", 1.5), *((f"light {index}", 0.01) for index in range(20))]
    threads = [
        threading.Thread(target=work, args=(turns, cost, finished, name), daemon=True) for name, cost in jobs
    ]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + 60
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    assert len(finished) == len(jobs)
    assert finished[-1] == "heavy"
