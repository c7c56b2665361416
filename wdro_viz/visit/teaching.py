"""The teacher's side of a class: the events that run it, and the panel, dialog and box that show it."""

from dataclasses import replace
from typing import Any

from wdro_viz.text import counted, rich
from wdro_viz.visit import lesson_events, tally
from wdro_viz.visit.elements import Element, button, element, event, group, text, words
from wdro_viz.visit.room import ROUNDS, Room, Slide
from wdro_viz.visit.script import Script
from wdro_viz.visit.sharing import qr_code
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import Visit, find_lesson, link_to, step_of

JOIN = "join"  # the path of the phones' page
DIALOG = "class"
_RESTARTED = (
    "The class has stopped, as the server was restarted. Open the new teacher's link, and reload this page."
)


def _room(site: Site) -> Room:
    if not (site.room and site.is_teacher):
        raise ValueError("Only the teacher can do that.")
    return site.room


def _is_being_given(visit: Visit, site: Site) -> bool:
    sitting, key = site.room and site.is_teacher and site.room.sitting, visit.scenario.lesson
    return bool(sitting and sitting.key == key and sitting.lesson == find_lesson(key, visit, site))


def is_presenting(visit: Visit, site: Site) -> bool:
    return visit.is_presenting and _is_being_given(visit, site)


def start(visit: Visit, site: Site) -> Visit:
    room, lesson = _room(site), find_lesson(visit.scenario.lesson, visit, site)
    if lesson is None:
        return visit
    room.begin(visit.scenario.lesson, lesson)
    return replace(visit, is_presenting=True, dialog="" if room.slide else DIALOG)


def end(visit: Visit, site: Site) -> Visit:
    _room(site).end()
    return replace(lesson_events.leave(visit, site), is_presenting=False, dialog="")


def steer(visit: Visit, site: Site, step: int, rounds: int, shown: int, reopens: bool = False) -> Visit:
    _room(site).steer(step, rounds, shown, reopens)
    return visit


def resumed(visit: Visit, site: Site) -> Visit:
    """A teacher who is just where the class is, as after a reload, carries on with it. Anywhere else they do not."""
    slide, at = site.room and site.room.slide, visit.scenario
    is_there = bool(slide and (slide.number, slide.revealed) == (at.step, at.revealed))
    return replace(visit, is_presenting=is_there and _is_being_given(visit, site))


def checked(visit: Visit, site: Site, has_acted: bool) -> Visit:
    """Without a class that has ended, or that another tab has taken elsewhere."""
    if not visit.is_presenting:
        return visit
    if _is_being_given(visit, site) and (has_acted or resumed(visit, site).is_presenting):
        return visit
    visit = replace(visit, is_presenting=False, dialog="" if visit.dialog == DIALOG else visit.dialog)
    return visit if site.is_teacher else visit.with_notice(_RESTARTED)


def show(visit: Visit, site: Site, script: Script, board: dict[str, Any] | None) -> None:
    """Take the phones to the teacher's step."""
    room, step, scenario = _room(site), step_of(visit, site), visit.scenario
    if room.sitting and step:
        view = scenario.unchecked(lesson="", step=1, revealed=False, talk=False, hide=())
        # Until the reveal, the step's own view would give the answer away, and so might the home page.
        onward = link_to(step.page, view, site) if step.page and scenario.revealed else ""
        plan = board and board | {"reels": {}}
        room.show(Slide(room.sitting, scenario.step, scenario.revealed, script, plan, onward, site.asked_at))


def _address(site: Site) -> Element | None:
    return text("address", site.address.removeprefix("http://") + JOIN, "address")


def _joined(slide: Slide) -> str:
    count = len(slide.sitting.voters)
    return f"{counted(count, 'phone')} {'has' if count == 1 else 'have'} joined."


def _buttons(slide: Slide) -> list[Element | None]:
    if not (poll := slide.poll):
        return []
    rounds = len(poll.rounds)

    def steering(key: str, label: str, **wanted: int) -> Element:
        state = {"step": slide.number, "rounds": rounds, "shown": poll.shown} | wanted
        return button(key, label, event("class-steer", **state))

    made: list[Element | None] = [
        steering("bars", "Hide the votes", shown=0)
        if poll.shown == rounds
        else steering("bars", "Show the votes", shown=rounds)
    ]
    if poll.was_revealed:
        made += [] if slide.revealed else [steering("reopen", "Reopen the vote", shown=0, reopens=True)]
    elif rounds > 1 and not poll.rounds[-1]:
        made.append(steering("again", "Cancel this vote", rounds=rounds - 1))
    elif rounds < ROUNDS and poll.rounds[-1]:
        made.append(steering("again", "Vote again", rounds=rounds + 1))
    return made


def panel(slide: Slide, site: Site) -> Element:
    """Beside the board: how to join, how many have voted, and the bars once the teacher shows them."""
    poll, count = slide.poll, rich("{joined}", joined=_joined(slide))
    if poll:
        count = rich(
            "<b>{voted} of {all}</b> {verb} voted{again}.",
            voted=(voted := len(poll.rounds[-1])),
            all=len(slide.sitting.voters),
            verb="has" if voted == 1 else "have",
            again=" again" * (len(poll.rounds) > 1),
        )
    bars = tally.bars(slide, poll.shown if poll else 0)
    return group(
        "room",
        words("bars", bars, "bars") if bars else qr_code(site.address + JOIN),
        _address(site) if slide.is_open or not bars else None,
        None if poll and poll.shown == len(poll.rounds) else words("count", count, "count", role="status"),
        group("line", *_buttons(slide)),
        tag="section",
        label="The class",
    )


def _saving(room: Room) -> Element | None:
    votes = tally.as_csv(room.sittings)
    return (
        element("download", "votes", label="Save the votes as CSV", name="votes.csv", text=votes)
        if votes
        else None
    )


def dialog(slide: Slide, site: Site) -> list[Element | None]:
    how = "Scan the code, or type this address. Votes are anonymous."
    watch = 'To see the votes before the class does, <a href="{path}" target="_blank">open this</a> on a second screen.'
    details = group(
        "stack",
        text("how", how, "plain"),
        _address(site),
        text("joined", _joined(slide), "count", role="status"),
        button("on", "On with the lesson", event("dialog", name=""), "primary"),
        words("watch", rich(watch, path=JOIN)),
        group("line", _saving(_room(site)), button("end", "End the class", event("class-end"))),
    )
    return [group("halves", qr_code(site.address + JOIN), details, look="halves joining")]


def opener(visit: Visit, site: Site) -> Element | None:
    """The teacher's button in the lesson bar."""
    if not (site.room and site.is_teacher):
        return None
    if is_presenting(visit, site):
        return button("class", "Class…", event("dialog", name=DIALOG), "quiet")
    label = "Move the class to this lesson" if site.room.sitting else "Invite the class"
    return button(
        "class", "Bring the class here" if _is_being_given(visit, site) else label, event("class-start")
    )


def desk(site: Site) -> Element | None:
    """Above the list of lessons: the class that is under way, and the votes so far."""
    if not (site.room and site.is_teacher):
        return None
    if not (slide := site.room.slide):
        hint = "You are the teacher. Start a lesson, and press <b>Invite the class</b> for phones to follow and vote."
        return group("desk", words("hint", rich(hint), "plain"), _saving(site.room))
    back = event("lesson-start", lesson=slide.sitting.key, step=slide.number, revealed=slide.revealed)
    where = rich(
        "The class is at step {at} of <b>{title}</b>.", at=slide.number, title=slide.sitting.lesson.title
    )
    return group(
        "desk",
        words("where", where, "plain"),
        button("back", "Back to the class", back),
        button("end", "End the class", event("class-end")),
        _saving(site.room),
    )


def way_back(site: Site) -> Element | None:
    """For a student who has wandered off."""
    if not (site.room and site.room.sitting) or site.is_teacher:
        return None
    return words(
        "rejoin", rich('A class is under way. <a href="{path}">Join the class</a>', path=JOIN), "rejoin"
    )
