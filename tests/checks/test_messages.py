"""A verdict says what was seen, and only that."""

import json
import re
from dataclasses import replace
from textwrap import dedent

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from hingelab.checks.folder import practice_keys
from hingelab.checks.forms import Misfit, form_of, numbers
from hingelab.checks.judge import judge
from hingelab.checks.showing import as_code
from hingelab.checks.verdicts import Place, Result
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.calls import live
from support.small_courses import small_course, verdict_on

SVM = """
def svm_loss_vectorized(W, X, y, reg):
    rows = np.arange(len(y))
    margins = np.maximum(0, X @ W - (X @ W)[rows, y][:, None] + 1)
    margins[rows, y] = 0
    G = (margins > 0) * 1.0
    G[rows, y] = -G.sum(axis=1)
    loss = margins.sum() / len(y) + reg * np.sum(W**2)
    dW = X.T @ G / len(y) + 2 * reg * W
    return loss, dW
"""
ERROR_RATE = "def error_rate(scores, y): return np.mean(predict_labels(scores) != y)\n"


def key_of(name):
    owner = next(each for each in shipped_assignments().values() if name in each.points)
    return practice_keys(owner)[name]


def svm(old, new):
    assert old in SVM
    return verdict_on(key_of("svm_loss_vectorized"), SVM.replace(old, new))


def test_a_loss_that_is_an_array_is_not_called_nan():
    verdict = svm("np.sum(W**2)", "sum(W**2)")
    assert "`loss` should be a single number, but is an array of shape" in verdict.message
    assert "nan" not in verdict.message
    assert verdict.checks["data gradient"]


def test_results_in_the_wrong_order():
    verdict = svm("return loss, dW", "return dW, loss")
    assert verdict.diagnoses == ["wrong_order"]
    assert "it should return (loss, dW)" in verdict.message


def test_two_results_of_one_shape_in_the_wrong_order(tmp_path):
    exercises = """EXERCISES = [Exercise(name="f", hints=["?"], returns=["low", "high"],
                                         examples=[{"x": [1, 2]}])]"""
    key = small_course(tmp_path, {"f(x)": "return min(x), max(x)"}, exercises).keys()["f"]
    verdict = verdict_on(key, "def f(x): return max(x), min(x)")
    assert verdict.message.endswith(
        "`low` and `high` are right, but each stands in the other's place."
    )


def test_the_loss_alone_keeps_its_points():
    verdict = svm("return loss, dW", "return loss")
    assert [verdict.checks[part] for part in key_of(verdict.name).exercise.parts] == [
        True,
        False,
    ] * 2
    assert len(verdict.findings) == 1
    assert "it returned only one" in verdict.message


def test_the_layout_of_2015():
    code = SVM.replace("    rows =", "    W, X = W.T, X.T\n    rows =").replace(
        ", dW\n", ", dW.T\n"
    )
    verdict = verdict_on(key_of("svm_loss_vectorized"), code)
    assert verdict.diagnoses == ["transposed_layout"]
    assert svm("X.T @ G", "X @ G").diagnoses == []


def test_an_error_gets_no_guessed_advice():
    message = svm("[rows, y][:, None]", "[rows, y][:, None] * W[:1].T[:, 0][1:]").message
    assert "could not be broadcast" in message
    assert "column" not in message


@pytest.mark.parametrize(
    ("helper", "said"),
    [
        (
            "raise NotImplementedError()",
            "It needs `predict_labels`, which as last run still raises",
        ),
        ("return scores.argmin(1)", "It calls `predict_labels`, which does not pass yet"),
    ],
)
def test_a_helper_at_fault_is_named(helper, said):
    key = key_of("error_rate")
    verdict = verdict_on(
        replace(key, helpers={}), f"{ERROR_RATE}def predict_labels(scores): {helper}"
    )
    assert verdict.status == "failed"
    assert said in verdict.message


def test_a_right_helper_is_not_blamed():
    code = ERROR_RATE.replace("!=", "==") + "def predict_labels(scores): return scores.argmax(1)"
    assert "predict_labels" not in verdict_on(key_of("error_rate"), code).message


def test_helpers_that_call_each_other_end():
    code = ERROR_RATE + "def predict_labels(scores): return error_rate(scores, 0)"
    assert "RecursionError" in verdict_on(key_of("error_rate"), code).message


def test_the_first_printed_lines_are_shown():
    verdict = svm("    return", "    for turn in range(5000): print('turn', turn)\n    return")
    assert "printed:\n    turn 0\n    turn 1\n" in verdict.message
    assert "turn 0" in verdict.as_text()
    assert len(verdict.message.splitlines()) < 15


@pytest.mark.parametrize("name", ["numerical_gradient", "grid_search", "minibatch_descent"])
def test_a_shown_input_can_be_pasted_and_run(name):
    for case in key_of(name).cases:
        namespace = {"np": np, name: lambda *arguments: arguments}
        *assignments, call = as_code(name, case).split("\n")
        exec("\n".join(assignments), namespace)
        for pasted, original in zip(eval(call, namespace), case.values(), strict=True):
            if callable(original):
                names = set(pasted.__code__.co_names) & original.__globals__.keys()
                assert pasted.__code__.co_names == original.__code__.co_names
                assert names <= {"np"}
            else:
                np.testing.assert_array_equal(pasted, original)


def test_the_pasted_input_gives_the_numbers_of_the_message():
    code = SVM.replace("2 * reg * W", "2 * reg * W + np.cos(W)")
    message = verdict_on(key_of("svm_loss_vectorized"), code).message
    *lines, call = dedent(re.search(r"shows it:\n((?:    .*\n)+)", message)[1]).splitlines()
    namespace = {"np": np}
    exec(code + "\n".join(lines), namespace)
    assert f"[0, 0] is {eval(call, namespace)[1][0, 0]:.6g}," in message


ARRAYS = arrays(float, array_shapes(max_dims=3, max_side=3), elements=st.floats(-1e9, 1e9))
VALUES = st.recursive(
    st.none() | st.integers(-99, 99) | st.floats(-9, 9) | st.text(max_size=4) | ARRAYS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(VALUES)
def test_any_value_is_shown_as_code_that_makes_it_again(value):
    namespace = {"np": np, "f": lambda x: x}
    exec(as_code("f", {"x": value}), namespace)
    np.testing.assert_equal(namespace["x"], value)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(VALUES, VALUES)
def test_any_value_fits_a_form_whole_or_is_refused_in_words(right, other):
    form = form_of(right)
    size = numbers(right, form, "result").size
    try:
        assert numbers(other, form, "result").size == size
    except Misfit as misfit:
        assert re.match(r"`result.*` should ", str(misfit))


ODD = st.sampled_from(
    [
        b"1",
        1j,
        2**70,
        np.nan,
        {1},
        len,
        np.ones((1, 1)).view(np.matrix),
        np.zeros((0, 3)),
        np.float16(1),
        {(1,): 2},
    ]
)
NAMES = [name for each in shipped_assignments().values() for name in each.points]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(NAMES), VALUES | ODD | st.tuples(VALUES | ODD, VALUES | ODD))
def test_whatever_a_function_returns_gets_a_verdict_with_a_reason(name, result):
    verdict = judge(key_of(name), live(lambda *_: result), 10)
    assert verdict.status == "passed" or verdict.message
    assert json.dumps(verdict.as_json())


@pytest.mark.parametrize(
    ("result", "said"),
    [
        (
            "{'sizes': (x, [x, x]), 'label': 'Cat'}",
            "`result['label']`.\nYours is 'Cat', expected 'cat'.",
        ),
        (
            "{'label': 'cat', 'sizes': (x, [x, 0])}",
            "`result['sizes'][1]`.\nEntries that are off, 1 of 2",
        ),
        ("{'label': 'cat', 'sizes': (x,)}", "`result['sizes']` should hold 2 values"),
        ("{'label': 'cat'}", "should be a dict with the keys 'label', 'sizes'"),
        ("{'label': 3, 'sizes': (x, [x, x])}", "`result['label']` should be a string"),
    ],
)
def test_a_nested_result_is_judged_piece_by_piece(tmp_path, result, said):
    solution = {"f(x, name)": "return {'label': name, 'sizes': (x, [x, x])}"}
    exercises = 'EXERCISES = [Exercise(name="f", hints=["?"], examples=[{"x": 2, "name": "cat"}])]'
    key = small_course(tmp_path, solution, exercises).keys()["f"]
    other_style = "def f(x, name): return dict(sizes=[2.0, np.full(2, x)], label=name)"
    assert verdict_on(key, other_style).score == 10
    assert said in verdict_on(key, f"def f(x, name): return {result}").message


@pytest.mark.parametrize(
    ("right", "example", "wrong", "said"),
    [
        ("x.sum()", "np.random.RandomState(0).randn(60, 5)", "0", "print) x of shape (60, 5)"),
        ("x + 'b'", "'a' * 5000", "x + 'c'", f"4980, yours has '{'a' * 20}c', expected"),
        ("x['0']", "dict.fromkeys(map(str, range(500)), 1)", "1 / 0", "with x['0'] = 1,"),
    ],
)
def test_a_large_input_gives_a_short_message(tmp_path, right, example, wrong, said):
    exercises = f'EXERCISES = [Exercise(name="f", hints=["?"], examples=[{{"x": {example}}}])]'
    key = small_course(tmp_path, {"f(x)": f"return {right}"}, exercises).keys()["f"]
    message = verdict_on(key, f"def f(x): return {wrong}").message
    assert said in message
    assert len(message) < 600


def test_a_relative_tolerance_sees_small_numbers(tmp_path):
    exercises = (
        'EXERCISES = [Exercise(name="f", hints=["?"], examples=[{"z": -25}], relative=True)]'
    )
    key = small_course(tmp_path, {"f(z)": "return np.exp(z)"}, exercises).keys()["f"]
    assert verdict_on(key, "def f(z): return np.exp(np.float32(z))").score == 10
    assert verdict_on(key, "def f(z): return np.exp(max(z, -10))").score == 0


def test_a_callback_may_be_called_by_keyword(tmp_path):
    exercises = """EXERCISES = [Exercise(name="f", hints=["?"],
                                         examples=[{"score": lambda weights: weights + 1}])]"""
    key = small_course(tmp_path, {"f(score)": "return score(2)"}, exercises).keys()["f"]
    assert verdict_on(key, "def f(score): return score(weights=2)").score == 10
    assert "score = lambda weights: weights + 1" in verdict_on(key, "f = lambda _: 0").message


def test_json_keeps_its_shape_and_gains_places():
    places = [Place(3, "Look here."), Place(1, "Or here.", cell="a")]
    verdict = replace(svm("return loss, dW", "return loss"), places=places)
    result = Result("student001", "graded", 10, [verdict], notes=[])
    raw = json.loads(json.dumps(result.as_json()))
    assert set(raw["exercises"][0]) == {
        *("name", "status", "score", "max_score", "diagnoses", "findings", "checks", "message"),
        "places",
    }
    assert raw["exercises"][0]["places"] == [
        {"line": 3, "text": "Look here."},
        {"line": 1, "text": "Or here.", "cell": "a"},
    ]
    assert Result.from_json(raw) == result
    assert "    Line 3: Look here.\n" in verdict.as_text()
