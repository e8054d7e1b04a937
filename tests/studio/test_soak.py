import pytest

from tests.soak import CASES, Soak


@pytest.mark.parametrize("case", CASES)
def test_a_run_that_is_killed_at_random_ends_as_an_undisturbed_one(product, model, case):
    soak = Soak(product, model, seed=case)
    soak.check(CASES[case], kills=3)
    assert soak.kills == 3
