"""A class in browsers: the teacher's laptop, and phones."""

import csv
import os
import signal
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import classroom
from tests.browser.line import Line
from wdro_viz.lessons import built_in

PHONE = {"size": (390, 720), "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def running():
    with classroom.serve() as found:
        yield found


@pytest.fixture
def server(running):
    return running[0]


@pytest.fixture
def teach(visit, running):
    def teach(lesson):
        tab = visit(running[1])
        if tab.page.get_by_role("button", name="End the class").count():
            tab.click("End the class")
        return tab.open(f"lessons?lesson={lesson}&talk=true").click("Invite the class")

    return teach


def sees(tab, words):
    tab.page.get_by_text(words).first.wait_for()
    return tab.settle()


def bars(tab):
    """Each bar's length on the screen, as a share of its track."""
    lengths = "all => all.map(bar => bar.getBoundingClientRect().width / bar.parentNode.getBoundingClientRect().width)"
    return tab.page.locator(".wv-bars i").evaluate_all(lengths)


def saved_votes(teacher):
    with teacher.page.expect_download() as download:
        teacher.page.get_by_role("button", name="Save the votes").click()
    return list(csv.DictReader(Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines()))


def test_phones_follow_and_vote_twice(teach, visit, running):
    teacher = teach("class")
    assert teacher.page.get_by_role("dialog").get_by_alt_text("QR code").bounding_box()["width"] > 350
    address = teacher.page.get_by_role("dialog").locator(".wv-address").inner_text()
    phones = [visit(f"http://{address}", **PHONE) for _ in range(2)]
    sees(teacher, "2 phones have joined").click("On with the lesson")
    assert running[1].rpartition("/")[2] not in teacher.url + teacher.page.content()

    for phone, choice in zip(phones, ("30%", "70%"), strict=True):
        phone.page.get_by_role("button", name=choice).tap()
        sees(phone, "Your vote is in")
    assert bars(sees(teacher, "2 of 2 have voted")) == bars(phones[0]) == []
    assert bars(teacher.click("Show the votes")) == pytest.approx([0.5, 0, 0.5], abs=0.01)
    teacher.click("Vote again")
    for phone in phones:
        sees(phone, "answer again").click("70%")
    sees(teacher, "2 of 2 have voted again").click("Show the votes")
    assert bars(teacher) == pytest.approx([0.5, 0, 0, 0, 0.5, 1], abs=0.01) and teacher.overflow() == [0, 0]

    assert not phones[0].press("PageDown", "ArrowRight").page.get_by_text("✓").count()
    teacher.press("PageDown")
    assert sees(phones[0], "The adversary carries data").points("line", "movedmass")
    assert "✓ About 70%" in phones[0].bar.inner_text() and phones[0].overflow()[0] == 0
    assert [row["votes"] for row in saved_votes(teacher.click("Class…"))][-6:] == list("101002")


@pytest.mark.firefox
@pytest.mark.slow
def test_the_address_on_the_projector_gives_no_power_and_a_wanderer_finds_the_way_back(teach, visit):
    teacher = teach("exercises").click("On with the lesson")
    student = visit(teacher.url + "&revealed=true")
    assert "The teacher is giving this lesson now" in student.notices
    student.page.get_by_role("link", name="Join the class").click()
    sees(student, "What is the worst-case risk").type("Your answer", "1/2")
    sees(student, "Your vote of 1/2 is in").page.get_by_role("link", name="on your own").click()
    sees(student, "Where to start").page.get_by_role("link", name="Join the class").click()
    sees(student, "Your vote of 1/2 is in")
    teacher.page.reload()
    sees(teacher, "1 of 1 has voted").press("PageDown")
    sees(student, "✓ 1/2 is right")


def test_a_number_is_cast_only_by_the_vote_button_and_a_clicker_shows_the_bars(teach, visit):
    teacher, phone = teach("exercises").click("On with the lesson"), visit("join", **PHONE)

    def tap(*keys):
        for key in keys:
            phone.page.get_by_role("button", name=key, exact=True).tap()
        return phone.settle()

    assert "is in" not in tap("0", ".").bar.inner_text()
    assert "Your vote of 0.5 is in" in tap("5", "Vote").bar.inner_text()
    assert "Your vote of 0.5 is in" in tap("⌫", "7").bar.inner_text()
    assert bars(sees(teacher, "1 of 1").press("b")) == [1]
    assert "not counted" not in sees(phone, "Your vote of 0.5 stands").bar.inner_text()


def test_a_vote_cast_with_no_signal_arrives_and_the_phone_catches_up(teach, visit, server):
    teacher = teach("class").click("On with the lesson")
    with closing(Line(server.port)) as line:
        phone = visit("join", base=line.url, **PHONE)
        line.cut()
        phone.page.get_by_role("button", name="40%").tap()
        phone.page.get_by_text("Waiting for the server").wait_for()
        line.mend()
        sees(teacher, "1 of 1 has voted")
        sees(phone, "Your vote is in")
        line.cut()
        teacher.press("PageDown").press("PageDown")
        line.mend()
        assert sees(phone, "Can the risk rise at all?").points("line", "sample")


@pytest.mark.parametrize("key", ["class", "tour", "exercises"])
def test_a_whole_lesson_fits_the_projector_with_both_votes_on_show(teach, server, key):
    teacher = teach(key).click("On with the lesson")
    room = teacher.page.get_by_role("region", name="The class")
    with classroom.phones(server, 8) as phones:
        for number, step in enumerate(built_in(key).steps, 1):
            if step.choices or step.guess:
                for round_ in ("1", "2"):
                    classroom.wait_until(
                        lambda end=f"/{number}/{round_}": all(p.ballot.endswith(end) for p in phones)
                    )
                    for at, phone in enumerate(phones):
                        phone.vote(at % len(step.choices) + 1 if step.choices else at / 7)
                    expect(room).to_contain_text("8 of 8")
                    teacher.click("Vote again" if round_ == "1" else "Show the votes")
                teacher.press("PageDown")
            assert teacher.overflow() == [0, 0]
            assert room.evaluate(
                "e => [e, ...e.children].every(box => box.scrollHeight <= box.clientHeight + 2)"
            ), step.title
            teacher.press("PageDown")


def test_no_vote_of_two_hundred_is_lost_and_they_are_saved_when_the_server_stops(visit, tmp_path):
    with classroom.serve(f"XDG_DATA_HOME={tmp_path}") as (server, link):
        teacher = visit(link).open(f"{server.url}/lessons?lesson=class").click("Invite the class")
        with classroom.phones(server, 200) as phones:
            classroom.wait_until(lambda: all(phone.ballot for phone in phones))
            for at, phone in enumerate(phones):
                phone.vote(at % 3 + 1)
            rows = saved_votes(sees(teacher, "200 of 200"))
            assert [row["votes"] for row in rows] == ["67", "67", "66"]
            os.kill(server.pid, signal.SIGINT)
            classroom.wait_until(lambda: "The votes are saved in" in server.log.read_text())
    (path,) = tmp_path.rglob("votes-*.csv")
    assert list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())) == rows


def test_a_wrong_key_is_refused(visit, running):
    tab = visit(None)
    assert tab.page.goto(running[1][:-1]).status == 403
    assert not tab.open("lessons?lesson=networks").page.get_by_role("button", name="Invite the class").count()
