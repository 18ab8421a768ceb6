import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest, wilcoxon

from upliftstudy.inference.wilcoxon import signed_rank_tests


@pytest.mark.parametrize(("count", "steps"), [(3, 0), (7, 2), (14, 0), (45, 16), (50, 0), (51, 0), (300, 2)])
def test_the_test_is_scipys(count, steps):
    differences = np.random.default_rng(count).normal(0.2, size=(8, count))
    differences = np.round(differences * steps) if steps else differences
    chances, sides = signed_rank_tests(differences)
    assert chances == approx([wilcoxon(row).pvalue for row in differences])
    above, below = ([wilcoxon(way * row, alternative="greater").statistic for row in differences] for way in (1, -1))
    assert sides.tolist() == np.sign(np.subtract(above, below)).tolist()


def test_differences_of_one_size_get_the_sign_test_which_the_normal_law_would_overstate():
    differences = np.array([[1.0] * 12 + [-1.0] * 4, [1.0] * 4 + [0.0] * 12])
    assert max(wilcoxon(row).pvalue for row in differences) < 0.05
    assert signed_rank_tests(differences)[0] == approx([binomtest(12, 16).pvalue, 0.125])


def test_missing_pairs_infinities_and_rounding_errors():
    rows = [[0.3 - 0.2, 0.1 - 0.2, 2, np.inf, np.inf, np.nan], [1, -1, 2, 9, 9, np.nan], [0, 0, 0, 0, np.nan, 0]]
    chances, sides = signed_rank_tests(np.array(rows))
    assert chances == approx([wilcoxon([1, -1, 2, 9, 9]).pvalue] * 2 + [1])
    assert sides.tolist() == [1, 1, 0]
