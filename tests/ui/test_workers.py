"""Long work in other processes."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

import psutil
import pytest

from tests import harness
from wdro_viz import cache
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import STARTS, TITLES, load_page
from wdro_viz.ui.server import POOLS, spare_pool
from wdro_viz.ui.workers import Pool
from wdro_viz.views.tasks import results_of
from wdro_viz.visit import board
from wdro_viz.visit.wire import encode


def spend(seconds, *, progress):
    began = time.monotonic()
    while (spent := time.monotonic() - began) < seconds:
        progress(spent / seconds)
        time.sleep(0.005)
    return os.getpid()


def never_end(*, progress):
    while True:
        progress(0.5)
        time.sleep(0.005)


def die(*, progress):
    os._exit(1)


def refuse(*, progress):
    raise ValueError("The radius is too large.")


class Superseded(BaseException):
    pass


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(2, niceness=0)) as spare, closing(Pool(2, 0, overflow=spare)) as main:
        yield main


def test_work_runs_elsewhere_and_tells_its_progress_or_its_fault(pool):
    heard = []
    assert pool(spend, 0.5, progress=heard.append) != os.getpid()
    assert heard == sorted(heard) and 0.2 < heard[-1] < 1
    with pytest.raises(ValueError, match="The radius is too large"):
        pool(refuse)


def test_frames_that_wait_too_long_for_workers_are_given_up(monkeypatch):
    def slowly(function, *arguments, **named):
        time.sleep(0.3)
        return function(*arguments, **named)

    cache.clear()
    monkeypatch.setattr(board, "_MOST_SECONDS", 2.0)
    token = cache.DELEGATE.set(slowly)
    section, s = load_page("decisions").section("sample"), DEFAULT.changed(**STARTS["decisions"])
    (reel,) = board.reel_of("slow", "decisions", section, s, "n", None, (), lambda _: None)
    cache.DELEGATE.reset(token)
    assert reel["frames"] is None


def test_work_that_is_no_longer_wanted_frees_its_worker():
    def give_up(fraction):
        if fraction:
            raise Superseded

    with closing(Pool(1, niceness=0)) as alone:
        with pytest.raises(Superseded):
            alone(never_end, progress=give_up)
        assert alone(spend, 0)


def test_heavy_jobs_on_every_worker_give_way(pool):
    begun, lights = set(), []

    def follow(index, fraction):
        begun.update([index] * bool(fraction))
        if len(lights) == 10:
            raise Superseded

    with ThreadPoolExecutor() as threads:
        heavy = [threads.submit(pool, never_end, progress=lambda f, at=at: follow(at, f)) for at in (0, 1)]
        while len(begun) < 2:
            time.sleep(0.01)
        lights += [pool(spend, 0.01) for _ in range(10)]
    assert [type(job.exception()) for job in heavy] == [Superseded] * 2


@contextmanager
def delegated_to(delegate):
    token = cache.DELEGATE.set(delegate)
    yield
    cache.DELEGATE.reset(token)


def test_tasks_share_the_workers_and_answer_in_order(pool):
    heard = []
    tasks = [
        lambda progress, at=at, seconds=seconds: (at, pool(spend, seconds, progress=progress))
        for at, seconds in enumerate([0.6, 0.3, 0.0, 0.0])
    ]
    with delegated_to(pool):
        order, workers = zip(*results_of(tasks, heard.append), strict=True)
    assert order == (0, 1, 2, 3) and len(set(workers)) == 2
    assert heard == sorted(heard) and 0.5 < heard[-1] <= 1


@pytest.mark.parametrize("fault", [Superseded, ValueError])
def test_tasks_that_are_no_longer_wanted_free_their_workers(fault):
    def give_up(fraction):
        if fraction and fault is Superseded:
            raise Superseded

    with closing(Pool(2, niceness=0)) as own, delegated_to(own):
        tasks = [partial(own, refuse)] * (fault is ValueError) + [partial(own, never_end)] * 5
        with pytest.raises(fault):
            list(results_of(tasks, give_up))
        assert len(set(results_of([partial(own, spend, 1.0)] * 2, lambda _: None))) == 2


def test_frames_go_to_the_first_pool_until_the_second_has_started(pool, monkeypatch):
    with closing(Pool(1, niceness=0)) as spare:
        monkeypatch.setitem(POOLS, "pages", pool)
        monkeypatch.setitem(POOLS, "background", spare)
        assert spare_pool() is pool
        spare(spend, 0)
        assert spare_pool() is spare


@pytest.mark.slow
def test_a_job_that_kills_its_worker_fails_alone(pool):
    with ThreadPoolExecutor(7) as threads:
        others = [threads.submit(pool, spend, 0.2) for _ in range(3)]
        fatal = threads.submit(pool, die)
        others += [threads.submit(pool, spend, 0.2) for _ in range(3)]
    assert all(job.result() for job in others)
    with pytest.raises(ValueError, match="stopped short"):
        fatal.result()
    assert pool(spend, 0)


@pytest.mark.parametrize("page", TITLES)
def test_a_page_is_the_same_from_workers(pool, page):
    def drawn(delegate):
        cache.clear()
        with delegated_to(delegate):
            scenes = [
                each.scene(DEFAULT.changed(**STARTS.get(page, {}))) for each in load_page(page).sections
            ]
        return encode([vars(panel) for scene in scenes for panel in scene.panels.values()])

    assert drawn(pool) == drawn(None)


@pytest.mark.slow
def test_workers_end_with_a_server_that_is_killed():
    with harness.serve() as server:
        while len(family := psutil.Process(server.pid).children(recursive=True)) < 4:
            time.sleep(0.05)

    def is_alive(process):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.slow
def test_ctrl_c_leaves_workers_that_are_starting_to_the_server():
    with harness.serve() as server:
        while len(family := psutil.Process(server.pid).children()) < 4:
            time.sleep(0.01)
        for process in family:
            process.send_signal(signal.SIGINT)
        time.sleep(3)
        assert "KeyboardInterrupt" not in server.log.read_text()
