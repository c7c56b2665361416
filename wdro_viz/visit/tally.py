"""Count a class's votes: as bars, as one browser's score, and as CSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from markupsafe import Markup, escape

from wdro_viz.text import counted, number, rich
from wdro_viz.visit.answers import is_right, read_number
from wdro_viz.visit.room import Poll, Sitting, Slide

_MOST_BARS = 6
_KEY = '<p class="wv-{look}">{name}{total}</p>'
_LABEL = '<dt class="{look}">{mark}{label}</dt>'
_BAR = '<dd class="wv-{look}"><span><i style="width:{width}%"></i></span>{count}</dd>'


def counts(votes: Mapping[str, str]) -> Counter[float]:
    """By a choice's number, or by the number that was typed."""
    return Counter(value for value in map(read_number, list(votes.values())) if value is not None)


def _is_right(poll: Poll, value: float) -> bool | None:
    """None if the step has no right answer, or has yet to reveal its number."""
    if poll.step.correct:
        return value == poll.step.correct
    return None if poll.solution is None else is_right(repr(value), poll.solution)


def _rows(slide: Slide, poll: Poll, rounds: Sequence[Counter[float]]) -> list[tuple[Markup, bool, list[int]]]:
    """Each row's label, whether it is marked right, and its count in each round."""

    def row(label: Markup, values: Sequence[float]) -> tuple[Markup, bool, list[int]]:
        right = slide.revealed and all(_is_right(poll, value) for value in values)
        return label, right, [sum(votes[value] for value in values) for votes in rounds]

    if poll.step.choices:
        return [row(label, [at]) for at, label in enumerate(slide.script.choices, 1)]
    # Typed numbers that read the same are one answer, unless only some of them are right.
    typed = sorted({value for votes in rounds for value in votes})
    alike = groupby(typed, lambda value: (number(value), slide.revealed and _is_right(poll, value)))
    rows = [row(escape(label), list(values)) for (label, _), values in alike]
    if len(rows) <= _MOST_BARS:
        return rows
    leading = sorted(rows, key=lambda each: (not each[1], -sum(each[2])))[: _MOST_BARS - 1]
    others = [
        sum(tallies) for tallies in zip(*(each[2] for each in rows if each not in leading), strict=True)
    ]
    return [*(each for each in rows if each in leading), (Markup("Others"), False, others)]


def bars(slide: Slide, shown: int) -> Markup:
    """The first `shown` rounds. A bar's length is its share of its own round."""
    if not (poll := slide.poll) or not shown:
        return Markup()
    rounds, looks = [counts(votes) for votes in poll.rounds[:shown]], ["earlier"] * (shown - 1) + ["latest"]
    names = ("First vote: ", "Second vote: ") if len(poll.rounds) > 1 else ("",)
    key = Markup().join(
        rich(_KEY, look=look, name=name, total=counted(votes.total(), "answer"))
        for look, name, votes in zip(looks, names, rounds, strict=False)
    )
    rows, lines = _rows(slide, poll, rounds), []
    for label, right, tallies in rows:
        lines.append(rich(_LABEL, look="wv-correct" * right, mark="✓ " * right, label=label))
        lines += [
            rich(_BAR, look=look, width=f"{100 * count / max(votes.total(), 1):.1f}", count=count)
            for look, count, votes in zip(looks, tallies, rounds, strict=True)
        ]
    look = "wv-compact" * bool(poll.step.guess or len(rows) > 3)
    return rich('{key}<dl class="{look}">{lines}</dl>', key=key, look=look, lines=Markup().join(lines))


def score(sitting: Sitting, voter: str) -> Markup:
    """How a browser's last votes fared, on the questions whose answers have been revealed."""
    asked = [poll for poll in sitting.polls.values() if poll.was_revealed and _is_right(poll, 0) is not None]
    given = [(poll, [read_number(votes[voter]) for votes in poll.rounds if voter in votes]) for poll in asked]
    marks = [bool(_is_right(poll, values[-1] or 0)) for poll, values in given if values]
    if not marks:
        return rich("You answered none of the questions.")
    missed = rich(", and did not answer {rest} more", rest=len(asked) - len(marks)) * (
        len(asked) > len(marks)
    )
    return rich(
        "You got <b>{right} of {count}</b> right{missed}.", right=sum(marks), count=len(marks), missed=missed
    )


def _as_text(words: str) -> str:
    """So that no spreadsheet runs a teacher's words as a formula."""
    return f"'{words}" if words.lstrip()[:1] in tuple("=+-@") else words


def _lines(sitting: Sitting) -> Iterator[list[object]]:
    for at, poll in sorted(sitting.polls.items()):
        step = poll.step
        about = [
            f"{sitting.began:%Y-%m-%d %H:%M:%S}",
            _as_text(sitting.lesson.title),
            at,
            _as_text(step.title),
        ]
        for round_, votes in enumerate(poll.rounds, 1):
            tally = counts(votes)
            for value in (range(1, len(step.choices) + 1) or sorted(tally)) if tally else ():
                answer = _as_text(step.choices[int(value) - 1]) if step.choices else f"{value:.6g}"
                yield [
                    *about,
                    round_,
                    answer,
                    tally[value],
                    {True: "yes", False: "no", None: ""}[_is_right(poll, value)],
                ]


def as_csv(sittings: Sequence[Sitting]) -> str:
    """One row for each answer in each round, with no trace of who gave it. Empty if no one has voted."""
    if not (lines := [line for sitting in sittings for line in _lines(sitting)]):
        return ""
    text = io.StringIO()
    csv.writer(text).writerows(
        [["class", "lesson", "step", "title", "round", "answer", "votes", "right"], *lines]
    )
    return f"\ufeff{text.getvalue()}"  # the mark tells Excel that it is UTF-8
