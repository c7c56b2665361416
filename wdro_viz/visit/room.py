"""The one thing that visitors share: the class that a teacher is giving, and its votes.

A browser repeats an event until it is answered, so every change here can be made twice without harm.
"""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from wdro_viz.lessons import Lesson, Step
from wdro_viz.visit.script import Script

MAX_VOTERS = 2_000
ROUNDS = 2


@dataclass
class Poll:
    """The votes on one step. Each round maps a browser's random name to a choice's number, or to typed text."""

    step: Step
    rounds: list[dict[str, str]] = field(default_factory=lambda: [{}])
    shown: int = 0  # how many rounds have their bars on show
    solution: float | None = None  # of a typed answer, once it has been revealed
    was_revealed: bool = False  # which closes it, even if the teacher goes back


@dataclass
class Sitting:
    """One lesson, given once."""

    key: str
    lesson: Lesson
    name: str = field(default_factory=lambda: secrets.token_hex(4))
    began: datetime = field(default_factory=datetime.now)
    polls: dict[int, Poll] = field(default_factory=dict)  # by the step's number
    voters: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Slide:
    """What the phones follow. Until the reveal it holds nothing of the answer."""

    sitting: Sitting
    number: int
    revealed: bool
    script: Script
    board: dict[str, Any] | None
    onward: str  # the view's own link, once that gives nothing away
    asked_at: float  # when the teacher's request arrived
    parts: tuple[str, ...] = ()  # of the board, compressed
    is_whole: bool = False

    @property
    def step(self) -> Step:
        return self.sitting.lesson.steps[self.number - 1]

    @property
    def signature(self) -> str | None:
        return self.board["signature"] if self.board else None

    @property
    def poll(self) -> Poll | None:
        return self.sitting.polls.get(self.number)

    @property
    def ballot(self) -> str:
        """Names the latest round, so that a late vote is not taken for one on another question."""
        return f"{self.sitting.name}/{self.number}/{len(self.poll.rounds)}" if self.poll else ""

    @property
    def is_open(self) -> bool:
        return (
            self.poll is not None and not self.poll.was_revealed and self.poll.shown < len(self.poll.rounds)
        )


class Room:
    def __init__(self) -> None:
        self.key = secrets.token_urlsafe(16)  # whoever has it is the teacher
        self.sittings: list[Sitting] = []
        self.sitting: Sitting | None = None
        self.slide: Slide | None = None
        self.news = 0  # counts changes, for the teacher's browser to look out for
        # Called with whether the change concerns everyone.
        self.on_change: Callable[[bool], None] = lambda _is_for_all: None
        self.lock = threading.RLock()

    def admits(self, key: object) -> bool:
        return isinstance(key, str) and secrets.compare_digest(
            key.encode(errors="replace"), self.key.encode()
        )

    def begin(self, key: str, lesson: Lesson) -> None:
        """Unless this lesson is being given already."""
        with self.lock:
            if not self.sitting or (self.sitting.key, self.sitting.lesson) != (key, lesson):
                self.sitting, self.slide = Sitting(key, lesson), None
                self.sittings.append(self.sitting)

    def end(self) -> None:
        with self.lock:
            self.sitting, self.slide, self.news = None, None, self.news + 1
        self.on_change(True)

    def show(self, slide: Slide) -> None:
        with self.lock:
            before = self.slide
            if slide.sitting is not self.sitting or (before and before.asked_at > slide.asked_at):
                return  # from a request that has been overtaken
            if slide.step.choices or slide.step.guess:
                poll = slide.sitting.polls.setdefault(slide.number, Poll(slide.step))
                if slide.revealed:
                    poll.solution, poll.was_revealed = slide.script.solution, True
            if before and before.signature == slide.signature:
                slide = replace(slide, parts=before.parts, is_whole=before.is_whole)
            self.slide, self.news = slide, self.news + 1
        if before is None or replace(before, asked_at=slide.asked_at) != slide:
            self.on_change(True)

    def draw(self, signature: str, parts: tuple[str, ...], is_whole: bool) -> None:
        """The parts of the board so far."""
        with self.lock:
            if self.slide and self.slide.signature == signature and len(parts) >= len(self.slide.parts):
                self.slide = replace(self.slide, parts=parts, is_whole=is_whole or self.slide.is_whole)
        self.on_change(True)

    def steer(self, number: int, rounds: int, shown: int, reopens: bool) -> None:
        """Have a step's poll be in this round, with the bars of `shown` rounds on show. No vote is dropped."""
        with self.lock:
            if self.sitting and (poll := self.sitting.polls.get(number)):
                poll.rounds += [{} for _ in range(len(poll.rounds), min(rounds, ROUNDS))]
                while len(poll.rounds) > max(rounds, 1) and not poll.rounds[-1]:
                    poll.rounds.pop()
                poll.shown = max(0, min(shown, len(poll.rounds)))
                poll.was_revealed &= not reopens
                self.news += 1
        self.on_change(True)

    def _tell_teacher(self) -> None:
        self.news += 1
        self.on_change(False)

    def join(self, voter: str) -> bool:
        """Whether this browser may vote."""
        with self.lock:
            voters = self.sitting.voters if self.sitting else set()
            if self.sitting and voter and voter not in voters and len(voters) < MAX_VOTERS:
                voters.add(voter)
                self._tell_teacher()
            return voter in voters

    def vote(self, voter: str, ballot: str, answer: str) -> bool:
        """Whether the vote stands. It replaces this browser's earlier one in the round."""
        with self.lock:
            slide = self.slide
            if slide and slide.poll and slide.is_open and slide.ballot == ballot and self.join(voter):
                slide.poll.rounds[-1][voter] = answer
                self._tell_teacher()
                return True
            # It may have been counted in time, with only the receipt lost.
            return any(
                f"{sitting.name}/{number}/{at}" == ballot and votes.get(voter) == answer
                for sitting in self.sittings[-1:]
                for number, poll in sitting.polls.items()
                for at, votes in enumerate(poll.rounds, 1)
            )
