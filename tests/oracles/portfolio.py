"""The robust portfolio in CVXPY, in the dual form of Mohajerin Esfahani and Kuhn."""

import cvxpy as cp
import numpy as np


def parametrised_portfolio(n, m, risk_aversion=10, tail=0.2):
    """A function of the returns and the radius, which gives the risk and the weights."""
    returns, radius = cp.Parameter((n, m)), cp.Parameter(nonneg=True)
    weights, threshold, price, envelope = (
        cp.Variable(m, nonneg=True),
        cp.Variable(),
        cp.Variable(),
        cp.Variable(n),
    )
    pieces = [(-1, risk_aversion), (-1 - risk_aversion / tail, risk_aversion * (1 - 1 / tail))]
    constraints = [cp.sum(weights) == 1, -pieces[1][0] * weights <= price]
    constraints += [slope * (returns @ weights) + offset * threshold <= envelope for slope, offset in pieces]
    problem = cp.Problem(cp.Minimize(price * radius + cp.sum(envelope) / n), constraints)

    def solve(rows, size, solver=cp.CLARABEL):
        returns.value, radius.value = np.asarray(rows, dtype=float), size
        return problem.solve(solver), weights.value

    return solve
