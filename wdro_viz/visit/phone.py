"""A student's phone in a class. It speaks as `respond` does, but its answer goes on for as long as the class moves."""

import sys
from collections.abc import Mapping
from typing import Any

from wdro_viz.text import rich
from wdro_viz.visit import tally
from wdro_viz.visit.answers import LONGEST_ANSWER, read_number
from wdro_viz.visit.elements import Element, button, element, event, group, notices, text, words
from wdro_viz.visit.lesson_screens import answers, lesson_words
from wdro_viz.visit.responses import Message
from wdro_viz.visit.room import MAX_VOTERS, Room, Slide
from wdro_viz.visit.screen import framed
from wdro_viz.visit.teaching import JOIN

_TOO_LATE = "That vote had closed before your answer arrived, so it was not counted."
_NO_COOKIE = (
    "To vote, allow cookies for this page and reload it. One holds a random name, so that you count once."
)


def _wander(link: str, label: str) -> Element | None:
    return words("wander", rich('<a href="{link}">{label}</a>', link=link, label=label), "wander")


class Phone:
    """One connection. The teacher's own shows the votes as they come in, and casts none."""

    def __init__(self, room: Room, voter: str, is_teacher: bool = False) -> None:
        self._room, self._voter, self.is_teacher = room, voter, is_teacher
        self._request, self._place = None, 0
        self._late_at: str | None = None  # the ballot that was on show when a vote came too late
        self._screen: dict[str, Any] | None = None
        self._signature: str | None = None  # of the board that the phone has parts of
        self._parts = 0  # how many

    def hear(self, request: Mapping[str, Any]) -> None:
        """Votes are the only events that a phone can apply."""
        if request["id"] == self._request:
            return
        self._request, self._place, self._screen = request["id"], 0, None
        self._signature, self._parts = request.get("drawn"), sys.maxsize
        for vote in (each for each in request["events"] if each["type"] == "vote" and not self.is_teacher):
            answer, slide = str(vote["value"])[:LONGEST_ANSWER].strip(), self._room.slide
            offered = [str(at) for at in range(1, len(slide.step.choices) + 1)] if slide else []
            is_stray = slide and slide.ballot == vote["ballot"] and offered and answer not in offered
            if not is_stray and self._voter:
                stands = self._room.vote(self._voter, vote["ballot"], answer)
                self._late_at = None if stands or not slide else slide.ballot

    def _status(self, slide: Slide, given: str) -> str:
        if self.is_teacher:
            return "You are the teacher. Only this window shows the votes before you do."
        if not slide.poll or slide.revealed:
            return ""
        if not slide.is_open:
            return "The vote is closed."
        if not given:
            return "Vote again." if len(slide.poll.rounds) > 1 else ""
        if read_number(given) is None:
            return "That is not a number yet. Type one such as 0.9, 9/10 or 90%."
        return f"Your vote{f' of {given}' * bool(slide.step.guess)} is in. You can still change it."

    def _fault(self, slide: Slide) -> str:
        if self.is_teacher or self._room.join(self._voter):
            return _TOO_LATE * (self._late_at == slide.ballot)
        return (
            f"This class is full, at {MAX_VOTERS:,} phones. You can follow it." if self._voter else _NO_COOKIE
        )

    def _following(self, slide: Slide) -> Element:
        poll, step, script = slide.poll, slide.step, slide.script
        rounds = poll.rounds if poll else []
        # Once the vote is over, one who sat out the second round is marked on the first.
        cast = [votes[self._voter] for votes in rounds[-1 if slide.is_open else 0 :] if self._voter in votes]
        given, is_open = cast[-1] if cast else "", slide.is_open and not self.is_teacher
        asked = answers(step, script, given, event("vote", ballot=slide.ballot), slide.revealed, is_open)
        if step.guess and is_open:
            asked.append(
                button("vote", "Vote", event("send"), "primary")
            )  # any event sends what has been typed
        right, count = tally.score(slide.sitting, self._voter) if step.score else (0, 0)
        marks = rich("You got <b>{right} of {count}</b> right.", right=right, count=count)
        bar = group(
            "lesson",
            words("heading", script.heading, "lesson-title"),
            lesson_words(
                script,
                asked,
                text("status", self._status(slide, given), "aside", role="status"),
                notices([fault] if (fault := self._fault(slide)) else []),
                words("marks", marks, "said") if count and not self.is_teacher else None,
                words(
                    "bars",
                    tally.bars(slide, len(rounds) if self.is_teacher else poll.shown if poll else 0),
                    "bars",
                ),
            ),
            tag="section",
            label="Lesson step",
        )
        label = "Explore on your own" if slide.onward == "./" else "Explore this view on your own"
        board = group("showing", element("board", "board")) if slide.board else None
        return group(
            "bench", group("main", bar, board, _wander(slide.onward, label), tag="main"), look="wide phone"
        )

    def _waiting(self) -> Element:
        said = "The class has ended." if self._room.sittings and not self._room.sitting else "You are in."
        about = rich(
            "<h1>{said}</h1><p>This page will follow when the teacher starts a lesson.</p>", said=said
        )
        return group(
            "lessons", words("about", about, "prose"), _wander("./", "Explore on your own"), tag="main"
        )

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
