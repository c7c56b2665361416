"""Python, through the public interface, for the problem that a scenario describes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wdro_viz.core.problem import Atoms, Problem
from wdro_viz.scenario import Scenario
from wdro_viz.views import line


def literal(value: Any) -> str:
    return 'float("inf")' if value == np.inf else repr(value)


def keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={literal(value)}" for name, value in values.items())


def problem_code(problem: Problem) -> str:
    """Python that defines `loss` and `ball`, the keyword arguments of the ambiguity set."""
    return f"loss, ball = {problem.loss!r}, dict({keywords(problem.ball.arguments)})\n"


def atoms_code(atoms: Atoms) -> str:
    return repr(tuple(None if part is None else part.tolist() for part in atoms))


def _column_code(s: Scenario) -> str:
    assert s.table is not None
    label = s.column_of_classes
    task = ', task="classification"' if label else ""
    return (
        f"table = {s.table.code()}\n"
        f"chosen = wv.select_columns(table, [{s.column!r}], {label!r}{task}, standardise={s.standardise})\n"
        "points, weights, labels = chosen.X[:, 0], None, chosen.y\n"
    )


def population_code(s: Scenario, problem: Problem) -> str:
    """Python that defines `loss`, `ball` and `population`."""
    named = f'wv.population({s.population!r}, ball["support"], labelled={s.is_labelled})'
    population = atoms_code(line.population_of(s)) if s.uses_column else named
    return f"import numpy as np\nimport wdro_viz as wv\n\n{problem_code(problem)}population = {population}\n"


def sample_code(s: Scenario) -> str:
    """Python that also defines the sample, as `points`, `weights` and `labels`."""
    if s.uses_column:
        sample = _column_code(s)
    elif s.has_own_points:
        labels = f"[1] * {len(s.points)} + [-1] * {len(s.negatives)}" if s.is_labelled else None
        sample = f"points, weights, labels = {list(s.points + s.negatives)}, None, {labels}\n"
    else:
        sample = f"points, weights, labels = wv.sample(population, n={s.n}, seed={s.seed})\n"
    return population_code(s, line.problem_of(s)) + sample


def solve_code(theta: float | str) -> str:
    return (
        f"f = wv.hypothesis(loss, theta={theta})\n"
        "found = wv.worst_case(f, points, weights=weights, labels=labels, **ball)\n"
    )


def worst_case_code(s: Scenario) -> str:
    results = (
        "risk, nominal_risk, multiplier = found.risk, found.nominal_risk, found.multiplier\nprint(found)\n"
    )
    return sample_code(s) + solve_code(line.theta_of(s)) + results
