"""Where the grader's limits may have cost points, staff are told."""

import pytest

from hingelab.checks.doubts import DOUBT
from hingelab.checks.verdicts import Verdict
from support.grading_one import graded
from support.synthetic import cell, solved

NAME = "svm_initial_loss"


def doubts_on(confined, start, shown=None):
    code = f"{start}\ndef {NAME}(num_classes, delta):\n    return (num_classes - ONE) * delta"
    notebook = solved(cells={f"{NAME}_code": code})
    if shown:
        output = {"output_type": "display_data", "data": {"text/plain": [shown.as_text()]}}
        cell(notebook, NAME)["outputs"] = [output]
    result = graded(notebook, confined)
    assert result.score == 19
    return [note for note in result.notes if note.startswith(f"{DOUBT} {NAME}")]


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("from only_at_home import ONE", "No module named 'only_at_home'"),
        ("ONE = Out[3]", "'Out' is not defined"),
        ("import asyncio\nONE, = await asyncio.gather(asyncio.sleep(0, 1))", "PermissionError"),
        ("ONE = int(open('not_handed_in.txt').read())", "not_handed_in.txt"),
    ],
)
def test_what_the_grader_withholds_is_named(confined, start, cause):
    (note,) = doubts_on(confined, start)
    assert cause in note


def test_a_better_saved_result_is_pointed_out_and_a_plain_mistake_is_not(confined):
    (note,) = doubts_on(confined, "ONE = 0", Verdict(NAME, "passed", 1, 1))
    assert "scored 0 here" in note and "shows 1" in note
    assert doubts_on(confined, "ONE = 0", Verdict(NAME, "failed", 0, 1)) == []
