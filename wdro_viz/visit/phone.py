"""A student's phone in a class. It speaks as `respond` does, but its answer goes on for as long as the class moves."""

import sys
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from wdro_viz.text import rich
from wdro_viz.visit import tally
from wdro_viz.visit.answers import LONGEST_ANSWER, read_number
from wdro_viz.visit.elements import Element, button, element, event, group, notices, text, words
from wdro_viz.visit.lesson_screens import answers, lesson_words
from wdro_viz.visit.responses import Message
from wdro_viz.visit.room import MAX_VOTERS, Room, Slide
from wdro_viz.visit.screen import framed
from wdro_viz.visit.state import LESSONS
from wdro_viz.visit.teaching import JOIN

_TOO_LATE = "Your last answer arrived after its vote had closed, so it was not counted."
_NO_NUMBER = "That is not a number. Type one such as 0.9, 9/10 or 90%."
_NO_COOKIE = (
    "To vote, allow cookies for this page and reload it. One holds a random name, so that you count once."
)
_FULL = f"This class is full, at {MAX_VOTERS:,} phones. You can follow it."


def _wander(view: str = "") -> Element | None:
    label = "Explore this view on your own" if view else "Look round the app on your own"
    return words("wander", rich('<a href="{link}">{label}</a>', link=view or LESSONS, label=label), "wander")


def _status(slide: Slide, given: str) -> Markup:
    vote = f"Your vote of {given}" if slide.step.guess else "Your vote"
    if not slide.poll or slide.revealed:
        return Markup()
    if not slide.is_open:
        return rich("The vote is closed." + " {vote} stands." * bool(given), vote=vote)
    if given:
        return rich("{vote} is in. You can still change it.", vote=vote)
    return rich("<b>Second vote: answer again.</b>" * (len(slide.poll.rounds) > 1))


class Phone:
    """One connection. The teacher's own casts no vote, and can show the votes as they come in."""

    def __init__(self, room: Room, voter: str, is_teacher: bool = False) -> None:
        self._room, self._voter, self.is_teacher = room, voter, is_teacher
        self._request, self._place, self._is_peeking = None, 0, False
        self._refusal: dict[
            tuple[str, bool], str
        ] = {}  # shown while that ballot stays as open or closed as it was
        self._screen: dict[str, Any] | None = None
        self._signature: str | None = None  # of the board that the phone has parts of
        self._parts = 0  # how many

    def hear(self, request: Mapping[str, Any]) -> None:
        if request["id"] == self._request:
            return
        self._request, self._place, self._screen = request["id"], 0, None
        self._signature, self._parts = request.get("drawn"), sys.maxsize
        for each in request["events"]:
            if self.is_teacher:
                self._is_peeking |= each["type"] == "peek"
            elif each["type"] == "vote" and (slide := self._room.slide):
                fault = self._cast(slide, each["ballot"], str(each["value"]).strip())
                self._refusal = {(slide.ballot, slide.is_open): fault}

    def _cast(self, slide: Slide, ballot: str, answer: str) -> str:
        """Why the vote was refused, if it was."""
        offered = [str(at) for at in range(1, len(slide.step.choices) + 1)] if ballot == slide.ballot else []
        if len(answer) > LONGEST_ANSWER or read_number(answer) is None or (offered and answer not in offered):
            return _NO_NUMBER
        return "" if self._room.vote(self._voter, ballot, answer) else _TOO_LATE

    def _fault(self, slide: Slide) -> str:
        if self._room.join(self._voter):
            return self._refusal.get((slide.ballot, slide.is_open), "")
        return _FULL if self._voter else _NO_COOKIE

    def _voting(self, slide: Slide) -> Element:
        poll, step = slide.poll, slide.step
        # Once the vote is over, one who sat out the second round is marked on the first.
        rounds = poll.rounds[-1 if slide.is_open else 0 :] if poll else []
        given = next((votes[self._voter] for votes in reversed(rounds) if self._voter in votes), "")
        sends, fault = event("vote", ballot=slide.ballot), self._fault(slide)
        return lesson_words(
            slide.script,
            answers(step, slide.script, given, sends, slide.revealed, slide.is_open, submit="Vote"),
            notices([fault] if fault else []),
            words("status", _status(slide, given), "plain", role="status"),
            words("marks", tally.score(slide.sitting, self._voter), "said") if step.score else None,
            words("bars", tally.bars(slide, poll.shown if poll else 0), "bars"),
        )

    def _watching(self, slide: Slide) -> Element:
        """It may have opened on the projector, so it shows nothing unasked."""
        rounds = len(slide.poll.rounds) if slide.poll else 0
        return lesson_words(
            slide.script,
            answers(slide.step, slide.script, "", {}, slide.revealed, is_open=False),
            text("status", "You are the teacher. Keep this window off the projector.", "plain"),
            words("bars", tally.bars(slide, rounds), "bars")
            if self._is_peeking
            else group("line", button("peek", "Show me the votes as they come in", event("peek"))),
        )

    def _following(self, slide: Slide) -> Element:
        heading = words("heading", slide.script.heading, "lesson-title")
        said = self._watching(slide) if self.is_teacher else self._voting(slide)
        bar = group("lesson", heading, said, tag="section", label="Lesson step")
        board = [
            text("whose", "The teacher moves this picture."),
            group("showing", element("board", "board")),
        ]
        main = group("main", bar, *(board if slide.board else ()), _wander(slide.onward), tag="main")
        return group("bench", main, look="wide phone")

    def _waiting(self) -> Element:
        said = "The class has ended." if self._room.sittings and not self._room.sitting else "You are in."
        about = rich(
            "<h1>{said}</h1><p>This page will follow when the teacher starts a lesson.</p>", said=said
        )
        return group("lessons", words("about", about, "prose"), _wander(), tag="main")

    def _new_parts(self, slide: Slide | None) -> tuple[str, ...]:
        signature, parts = (slide.signature, slide.parts) if slide else (None, ())
        if signature != self._signature:
            self._signature, self._parts = signature, 0
        had, self._parts = self._parts, max(self._parts, len(parts))
        return parts[had:]

    def messages(self) -> list[Message]:
        """What the phone has yet to be told."""
        with self._room.lock:
            slide = self._room.slide
            shown = self._following(slide) if slide else self._waiting()
        screen = framed(JOIN, "Class", [shown], slide.board if slide else None)
        made: list[Message] = [{"kind": "screen", "state": None, "files": [], **screen}] * (
            screen != self._screen
        )
        made += [{"kind": "part", "packed": part} for part in self._new_parts(slide)]
        if self._place == 0:
            made = [{"kind": "heard"}, *made, {"kind": "done"}]
        first, self._place, self._screen = self._place, self._place + len(made), screen
        return [{"request": self._request, "place": place} | each for place, each in enumerate(made, first)]
