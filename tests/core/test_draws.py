import hashlib

import numpy as np
import pytest
from scipy import stats

import wdro_viz as wv
from wdro_viz.core.draws import Draws


def fingerprint(values):
    return hashlib.sha256(np.round(np.asarray(values, float), 6).tobytes()).hexdigest()[:12]


def in_one_stream(normal, random, permutation, counts):
    chances = np.arange(1, 201) / 20_100
    drawn = [normal(1), normal((300, 100)), random(50), normal(7), permutation(99)]
    return [fingerprint(each) for each in [*drawn, counts(np.repeat([10, 10**4, 10**6], 300), chances)]]


def test_a_seed_gives_the_numbers_that_it_gave_in_the_first_release():
    draws = Draws(3)
    assert in_one_stream(draws.normal, draws.random, draws.permutation, draws.counts) == [
        "045f2fa61529",
        "7f8647d5896d",
        "13c0bf21d362",
        "6b319e501e0a",
        "7abf8955d89c",
        "27467c8c790e",
    ]


def test_the_samples_that_links_name_are_those_of_the_first_release():
    assert fingerprint(wv.datasets.load("overlap", n=50, seed=7).X_test) == "a06542e96a6c"
    assert fingerprint(wv.shift.simulate("helps", seed=7).target) == "c2413960637c"


@pytest.mark.parametrize("size", [1, 2, 1000])
def test_normals_are_the_same_however_they_are_asked_for(size):
    draws = Draws(5)
    pieces = [draws.normal(size) for _ in range(6000 // size)]
    np.testing.assert_array_equal(np.concatenate(pieces), Draws(5).normal(6000))


def test_normals_follow_the_normal_law_into_the_tail():
    values = Draws(0).normal(2_000_000)
    assert stats.kstest(values, "norm").pvalue > 0.01
    assert stats.kstest(np.abs(values[np.abs(values) > 3.7]), stats.truncnorm(3.7, np.inf).cdf).pvalue > 0.01


def test_counts_add_up_at_any_size():
    sizes = np.array([3, 3, 2**31, 10**12])
    assert Draws(0).counts(sizes, np.full(4, 0.25)).sum(axis=1).tolist() == sizes.tolist()
