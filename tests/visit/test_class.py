"""A class without browsers: the teacher's visit, the room, and phones."""

import base64
import csv
import json
import re
import zlib

import numpy as np
import pytest

from wdro_viz.lessons import BUILT_IN, built_in, read_lesson
from wdro_viz.visit import room as rooms
from wdro_viz.visit import tally
from wdro_viz.visit.phone import Phone
from wdro_viz.visit.room import Room
from wdro_viz.visit.wire import encode

QUIZ = read_lesson(b"""version = 2
title = "=Quiz"
[[step]]
title = "@Pick"
page = "adversary"
ask = "Which?"
choices = ["<img src=x>", "=1+1", "Neither"]
correct = 2
reveal = "The secret is {risk:7}."
[[step]]
title = "Type"
page = "adversary"
guess = "risk"
settings = { loss = "typed", formula = "z >= 0.8", low = 0, high = 1, points = [0.1, 0.3, 0.5, 0.7], radius = 0.05 }
[[step]]
title = "Marks"
score = true
""")


class Student:
    def __init__(self, room, name, is_teacher=False):
        self.phone, self.request, self.text, self.panels = Phone(room, name, is_teacher), 0, "", {}
        self.send()

    def send(self, *events):
        self.request += 1
        self.phone.hear({"id": self.request, "events": events})
        return self.look()

    def look(self):
        for message in json.loads(encode(self.phone.messages())):
            if message["kind"] == "screen":
                self.screen, self.text = message, json.dumps(message["elements"], ensure_ascii=False)
            elif message["kind"] == "part":
                self.panels |= json.loads(zlib.decompress(base64.b64decode(message["packed"])))["panels"]
        return self

    @property
    def ballot(self):
        return re.search(r'"ballot": "(.*?)"', self.text)[1]

    def vote(self, value):
        return self.send({"type": "vote", "ballot": self.look().ballot, "value": value})


@pytest.fixture
def room():
    return Room()


@pytest.fixture
def teacher(visitor, room):
    return visitor("explore", room=room, is_teacher=True, served_lesson=QUIZ).do("class-start")


def press(teacher, key):
    return teacher.send(teacher.element(key, "button")["event"])


def bar_counts(words):
    return [int(count) for count in re.findall(r"</span>(\d+)</dd>", words)]


def test_the_count_shows_at_once_and_the_bars_only_when_the_teacher_chooses(teacher, room):
    students = [Student(room, name) for name in "abcd"]
    for student, choice in zip(students, (1, 3, 3), strict=False):
        student.vote(2).vote(choice)
    assert "<b>3 of 4</b> have voted" in teacher.send().words
    assert bar_counts(teacher.do("lesson-forward").words) == bar_counts(students[0].look().text) == []
    own_screen = Student(room, "mine", is_teacher=True)
    assert (bar_counts(own_screen.text), bar_counts(own_screen.send({"type": "peek"}).text)) == (
        [],
        [1, 0, 2],
    )
    assert bar_counts(press(teacher, "bars").words) == bar_counts(students[3].look().text) == [1, 0, 2]
    assert "<img src=x>" not in teacher.words + students[3].text


def test_a_second_vote_stands_beside_the_first(teacher, room):
    a, b = Student(room, "a").vote(1), Student(room, "b").vote(3)
    again = press(teacher, "bars").element("again", "button")["event"]
    teacher.send(again).send(again)  # as when the first answer is lost
    assert '"pressed": true' not in a.look().text
    a.vote(2), b.vote(2)
    assert bar_counts(teacher.send().words) == bar_counts(a.look().text) == [1, 0, 1]
    assert bar_counts(press(teacher, "bars").words) == [1, 0, 0, 2, 1, 0]
    assert re.findall(r"width:([\d.]+)%", teacher.words) == ["50.0", "0.0", "0.0", "100.0", "50.0", "0.0"]


def test_a_browser_counts_once_and_finds_its_vote_again(teacher, room):
    Student(room, "a").vote(1)
    assert "Your vote is in" in Student(room, "a").text
    Student(room, "a").vote(3).vote(7).vote("<b>")
    assert "allow cookies" in Student(room, "").vote(2).text
    Student(room, "mine", is_teacher=True).send({"type": "vote", "ballot": room.slide.ballot, "value": 2})
    assert bar_counts(press(teacher, "bars").words) == [0, 0, 1]


def test_a_late_vote_is_refused_aloud_and_one_whose_receipt_was_lost_is_not(teacher, room):
    early, late = Student(room, "a").vote(1), Student(room, "b")
    vote = {"type": "vote", "ballot": late.ballot, "value": 1}
    teacher.do("lesson-forward").do("lesson-forward")
    assert "not counted" in late.send(vote).text and "not counted" not in early.send(vote).text
    assert "<b>0 of 2</b>" in teacher.send().words


def test_a_full_class_can_still_be_followed(teacher, room, monkeypatch):
    monkeypatch.setattr(rooms, "MAX_VOTERS", 2)
    *_, last = [Student(room, name).vote(1) for name in "abc"]
    assert "This class is full" in last.text and "Which?" in last.text
    assert "<b>2 of 2</b>" in teacher.send().words


@pytest.mark.parametrize(
    "event",
    [
        {"type": "class-start"},
        {"type": "class-end"},
        {"type": "class-steer", "step": 1, "rounds": 2, "shown": 2},
        {"type": "lesson-forward"},
        {"type": "dialog", "name": "class"},
    ],
)
def test_only_the_teacher_moves_the_class(teacher, room, visitor, event):
    student = Student(room, "a").vote(1)
    before = student.text
    student.send(event)
    # Even with the teacher's very address and state.
    other = visitor(teacher.screen["link"], room=room, served_lesson=QUIZ)
    other.screen["state"] = teacher.screen["state"]
    assert "votes" not in json.dumps(other.send(event).screen["elements"]).lower()
    assert student.look().text == before


def test_the_lesson_is_closed_to_those_who_wander_off_until_the_class_ends(teacher, room, visitor):
    other = visitor("lessons?lesson=file&revealed=true", room=room, served_lesson=QUIZ)
    assert "giving this lesson now" in other.words and "Join the class" in other.words
    assert "secret" not in other.do("lesson-start", lesson="file", revealed=True).words
    teacher.do("class-end")
    assert "The class has ended" in Student(room, "a").text
    assert "secret" in other.do("lesson-start", lesson="file", revealed=True).words


def test_the_talk_cannot_be_downloaded_while_it_is_given(room, visitor):
    assert visitor("lessons", room=room).element("example", "download")
    visitor("lessons?lesson=talk", room=room, is_teacher=True).do("class-start")
    assert not visitor("lessons", room=room).element("example", "download")


def test_a_reload_carries_on_and_another_tab_leaves_the_class_alone(teacher, room, visitor):
    student, options = Student(room, "a").vote(1), {"room": room, "is_teacher": True, "served_lesson": QUIZ}
    ahead = visitor("lessons?lesson=file&step=2&revealed=true", **options)
    assert "Which?" in student.look().text and "Bring the class here" in ahead.words
    reloaded = visitor(teacher.screen["link"], **options)
    assert "<b>1 of 1</b>" in reloaded.words
    reloaded.do("page", value="dual").do("page", value="lessons")
    assert "secret" in press(reloaded, "back").do("lesson-forward").words and "secret" in student.look().text


def test_a_forgotten_tab_never_pulls_the_phones_back(teacher, room, visitor):
    other = visitor(teacher.screen["link"], room=room, is_teacher=True, served_lesson=QUIZ)
    other.do("lesson-forward").do("lesson-forward")
    student = Student(room, "a").vote("0.5")
    assert "Bring the class here" in teacher.send().words  # as it looks for new votes
    assert "Your vote of 0.5 is in" in student.look().text


def test_going_back_keeps_a_revealed_vote_closed_unless_the_teacher_opens_it(teacher, room):
    student = Student(room, "a").vote(1)
    teacher.do("lesson-forward").do("lesson-back")
    assert "not counted" in student.vote(2).text
    assert room.slide.poll.rounds == [{"a": "1"}]
    press(teacher, "reopen")
    assert "not counted" not in student.look().text
    student.vote(2)
    assert room.slide.poll.rounds == [{"a": "2"}]


def test_a_second_vote_needs_a_first_and_can_be_taken_back_while_it_is_empty(teacher, room):
    assert not teacher.element("again", "button")
    student = Student(room, "a").vote(1)
    press(press(teacher.send(), "again"), "again")
    assert "Your vote is in" in student.look().text
    undo = press(teacher, "again").element("again", "button")["event"]
    student.vote(2)
    teacher.send(undo)
    assert room.slide.poll.rounds == [{"a": "1"}, {"a": "2"}]


def test_an_uploaded_lesson_survives_the_teachers_reload(room, visitor):
    teacher = visitor("lessons", room=room, is_teacher=True)
    lesson = 'version = 1\ntitle = "Mine"\n[[step]]\ntitle = "Only here"\npage = "dual"'
    teacher.do("lesson-load", value=teacher.offer(lesson)).do("class-start")
    reloaded = visitor(teacher.screen["link"], room=room, is_teacher=True)
    assert "Only here" in reloaded.words and "Class…" in reloaded.words
    assert "Only here" not in visitor(teacher.screen["link"], room=room).words


def test_the_teacher_is_told_when_a_restart_has_ended_the_class(teacher):
    teacher.options |= {"room": Room(), "is_teacher": False}
    teacher.restart()
    assert "server was restarted" in teacher.do("lesson-forward").words


def numbers_in(data):
    """All but whole numbers, from messages as they were sent."""
    if isinstance(data, dict) and "float64" in data:
        return np.frombuffer(base64.b64decode(data["float64"])).tolist()
    if isinstance(data, dict | list):
        return [x for each in (data.values() if isinstance(data, dict) else data) for x in numbers_in(each)]
    return [data] * isinstance(data, float)


def test_no_answer_reaches_a_phone_before_the_reveal(teacher, room):
    student = Student(room, "a")
    assert not re.search('secret|0\\.70|"right"|✓', student.text + json.dumps(student.panels))
    assert "The secret is 0.70" in (teacher.do("lesson-forward") and student.look().text)
    teacher.do("lesson-forward")
    for is_revealed in (False, True):
        panels = student.look().panels
        assert np.isclose(numbers_in(panels), 1 / 3).any() == ("0.333" in json.dumps(panels)) == is_revealed
        teacher.do("lesson-forward")


@pytest.mark.parametrize("key", BUILT_IN)
def test_phones_get_every_step_as_the_teacher_has_it(room, visitor, key):
    teacher, student = visitor(f"lessons?lesson={key}", room=room, is_teacher=True), Student(room, "a")
    teacher.send(
        {"type": "class-start"}, drawn=teacher.screen["board"] and teacher.screen["board"]["signature"]
    )
    for step in built_in(key).steps:
        for is_revealed in (False, True) if step.question else (True,):
            student.look()
            assert json.dumps(step.heading(step.title), ensure_ascii=False)[1:-1] in student.text
            assert {name: student.panels[name] for name in teacher.panels} == teacher.panels
            assert ("✓" in student.text) == (is_revealed and bool(step.correct))
            if not is_revealed and step.page:
                hidden = [student.panels[name] for name in student.screen["board"]["veiled"]]
                assert all(panel.get("html", "&nbsp;") == "&nbsp;" for panel in hidden)
                drawn = [
                    trace for panel in hidden for trace in panel.get("data", ()) if trace.get("opacity") != 0
                ]
                assert all(trace["meta"]["given"] for trace in drawn)
            teacher.do("lesson-forward")


def test_typed_answers_are_grouped_marked_scored_and_saved(teacher, room):
    first = Student(room, "a").vote(2)
    teacher.do("lesson-forward").do("lesson-forward")
    for name, typed in zip(
        "abcdefghijk", ["1/3", "33,33%", "0.5", ".5", "1/2", "1", "2", "3", "4", "5", "=A1"], strict=True
    ):
        last = Student(room, name).vote(typed)
    assert "not a number" in last.text and "Your vote of 5 is in" in Student(room, "j").vote("1/").text
    assert "<b>10 of 11</b>" in teacher.send().words
    assert bar_counts(press(teacher, "bars").words) == [2, 3, 1, 1, 1, 2] and "✓" not in teacher.words
    assert "✓ 0.333" in teacher.do("lesson-forward").words
    teacher.do("lesson-forward")
    assert "<b>2 of 2</b> right" in first.look().text and "answered none" in last.look().text

    text = press(teacher, "next").element("votes", "download")["text"]
    assert text == tally.as_csv(room.sittings) and room.sitting is None
    rows = list(csv.DictReader(text.encode().decode("utf-8-sig").splitlines()))
    assert [(row["lesson"], row["title"], row["answer"], row["votes"], row["right"]) for row in rows[:3]] == [
        ("'=Quiz", "'@Pick", "<img src=x>", "0", "no"),
        ("'=Quiz", "'@Pick", "'=1+1", "1", "yes"),
        ("'=Quiz", "'@Pick", "Neither", "0", "no"),
    ]
    assert sum(int(row["votes"]) for row in rows[3:]) == 10
    assert [float(row["answer"]) for row in rows[3:] if row["right"] == "yes"] == pytest.approx(
        [0.3333, 1 / 3]
    )


def test_a_second_class_starts_afresh_and_the_first_is_still_saved(teacher, room):
    student = Student(room, "a").vote(1)
    teacher.do("class-end").do("lesson-start", lesson="file").do("class-start")
    assert "Your vote is in" not in student.look().text
    student.vote(3)
    assert [line.split(",")[-2] for line in tally.as_csv(room.sittings).splitlines()[1:]] == list("100001")
