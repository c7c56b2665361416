"""Be the adversary: drag mass within the budget, then compare with the best attack."""

import math

from wdro_viz.core.types import Progress
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.line import plan_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.adversary.attempts import attempt, snap
from wdro_viz.topics.adversary.charts import attempt_chart
from wdro_viz.views import line, line_controls, line_words, snippets
from wdro_viz.views.page import (
    ABSENT,
    HEADLINE,
    NOTE,
    Action,
    Gesture,
    Panels,
    Row,
    Scene,
    Section,
    Words,
    headline,
    note,
    stat,
)


def _moves(s: Scenario) -> list[tuple[int, float]]:
    return [(int(point) - 1, target) for point, target in zip(s.moves[::2], s.moves[1::2], strict=True)]


def _play(s: Scenario, _progress: Progress) -> Scene:
    best = line.solve(s)
    if best.scored.points.positions.size > line_controls.MAX_DRAGGED:
        raise ValueError(
            f"The game takes at most {line_controls.MAX_DRAGGED} distinct points. Use a smaller sample."
        )
    yours = attempt(best, _moves(s))
    meter = '<meter value="{share}" aria-label="share used"></meter> <b>{x:%}</b>'
    spent = "Longest move, against ϱ" if s.order == math.inf else "Budget spent"
    stats = [stat(spent, meter, share=f"{yours.spent:.4f}", x=yours.spent)]
    finding = "Your attack takes the risk from <c-data><b>{before}</b></c> to <c-adversary><b>{yours}</b></c>"
    if not yours.shares.any():
        finding = (
            "Drag the data uphill, and raise the risk from <c-data><b>{before}</b></c> as far as you can"
        )
    finding += "; the best attack reaches <b>{best}</b>." if s.solved else "."
    answer: Chart | Words = ABSENT
    if s.radius == 0:
        words = rich("With ϱ = 0 there is no budget. Raise ϱ to play.")
    elif s.order == math.inf:
        words = rich("Each point may move up to ϱ = {radius}. A longer drag stops there.", radius=s.radius)
    else:
        words = rich(
            "Moving mass <i>m</i> a distance <i>d</i> costs <i>m</i>·<i>d</i>{power}, out of a budget of {budget}. "
            "If you cannot afford a whole point, part of it goes. Drag a point home to get its cost back.",
            power=rich("" if s.order == 1 else "<sup><i>p</i></sup>"),
            budget=line_words.budget_symbol(s.order),
        )
    if s.solved:
        answer = plan_chart(best, title="The best attack", story=line_words.story_of(s))
        words = line_words.attack_in_words(best)
        if yours.score is not None:
            stats.append(
                stat("Your score", "<b>{x:%}</b> of the risk that can be added", x=max(yours.score, 0.0))
            )
    panels: Panels = {
        "headline": headline(
            rich(finding, before=best.nominal_risk, yours=yours.risk, best=best.risk), *stats
        ),
        "line": attempt_chart(best, yours, line_words.story_of(s)),
        "answer": answer,
        "note": note(words, line_words.data_source(s)),
    }
    facts = line_words.facts_of(best) | {"your_risk": yours.risk, "spent": yours.spent, "score": yours.score}
    return Scene(panels, facts)


def _drag(s: Scenario, gesture: Gesture) -> Scenario:
    best = line.solve(s)
    part = best.scored.points.classes.get(-1 if gesture.group == "-1" else 1, slice(0, 0))
    grabbed = gesture.grabbed(attempt(best, _moves(s)).targets[part, None])
    if gesture.action != "move" or grabbed is None:
        return s
    point = part.start + grabbed
    moves = dict(_moves(s))
    home = best.scored.points.positions[point]
    moves[point] = snap(best, point, gesture.x, gesture.aim, is_away=point in moves)
    if moves[point] == home:
        del moves[point]
    shares = attempt(best, list(moves.items())).shares
    if point in moves and not shares[point]:
        raise ValueError("The budget is spent. Drag a point home, or raise ϱ.")
    # A move that the budget no longer covers must not come back to life later.
    moves = {index: target for index, target in moves.items() if 0 <= index < shares.size and shares[index]}
    return s.changed(moves=[value for index, target in moves.items() for value in (index + 1, target)])


SECTION = Section(
    "game",
    "Be the adversary",
    rows=(HEADLINE, Row(("line",)), Row(("answer",)), NOTE),
    parts=(_play,),
    controls=(
        *line_controls.CONTROLS,
        "solved",
        Action(
            "start-over",
            "Start over",
            lambda s, _: s.changed(moves=(), solved=False),
            when=lambda s: bool(s.moves),
        ),
    ),
    more=("moves", *line_controls.MORE),
    snippet=snippets.worst_case_code,
    sweeps=("radius",),
    sweeps_apart=True,
    stops=line_controls.STOPS,
    values_in_effect=line_controls.VALUES_IN_EFFECT,
    on_gesture=_drag,
)
