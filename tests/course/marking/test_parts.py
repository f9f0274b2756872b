"""Typed numbers, and the order of answers."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.marking.saving import read_number
from hingelab.course.marking.similar import by_similarity
from hingelab.errors import UserError
from support.written import answer


@pytest.mark.parametrize(
    ("typed", "number"),
    [("0,5", 0.5), (" .5 ", 0.5), ("2", 2), ("1.", 1), ("１．５", 1.5), ("-0", 0), ("", None)],
)
def test_a_score_as_people_type_it(typed, number):
    assert read_number(typed, "The score", 0, 2) == number


@pytest.mark.parametrize("typed", ["2.01", "-1", "nan", "inf", "1e0", "1,0,0", "0_1", "½", "."])
def test_anything_else_is_refused(typed):
    with pytest.raises(UserError, match="The score must be"):
        read_number(typed, "The score", 0, 2)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.sampled_from(["", "?", "a b", "a c", "折点 a"]) | st.text("ab 1,é折", max_size=20))
)
def test_the_order_holds_every_answer_once_and_equal_ones_together(texts):
    order = by_similarity(texts)
    assert sorted(order) == list(range(len(texts)))
    changes = sum(texts[first] != texts[second] for first, second in pairwise(order))
    assert changes == max(0, len(set(texts)) - 1)


@pytest.mark.parametrize("size", [100, 1000])
def test_neighbours_mostly_earn_the_same_items(size):
    texts, earned = zip(*(answer(number, "written_kink") for number in range(size)), strict=True)

    def agreement(order):
        return sum(earned[a] == earned[b] for a, b in pairwise(order)) / (size - 1)

    assert agreement(range(size)) < 0.45 and agreement(by_similarity(texts)) > 0.7
