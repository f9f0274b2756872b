"""An instructor's own exercises, with dicts, tuples and caches, need no extra authoring."""

from pathlib import Path

import pytest

from hingelab.checks.folder import exercises_of
from hingelab.checks.key import PRACTICE_SEED, dump_keys, load_keys
from hingelab.course.authoring.keys import make_keys
from hingelab.course.layout import Course
from hingelab.notebooks.assignment import Assignment
from hingelab.student.trace_display import trace_text
from hingelab.tutor.trace import trace
from support.drafts import changed

COURSE = Course(Path(__file__).parents[1] / "second_course")
FORWARD = """\
def affine_forward(x, w, b):
    if b.shape != w.shape[1:]:
        raise ValueError("b has the wrong shape")
    out = x @ w + b
    return out, {"x": x, "w": w}
"""
BACKWARD = """\
def affine_backward(dout, cache):
    dx = dout @ cache["w"].T
    dw = cache["x"].T @ dout
    db = dout.sum(axis=0)
    return dx, dw, db
"""
NETWORK = """\
def two_layer_loss(params, X, targets):
    hidden, first = affine_forward(X, params["W1"], params["b1"])
    out, second = affine_forward(np.maximum(hidden, 0), params["W2"], params["b2"])
    errors = out - targets
    loss = np.sum(errors**2) / (2 * len(X))
    grads = {}
    dhidden, grads["W2"], grads["b2"] = affine_backward(errors / len(X), second)
    dhidden = dhidden * (hidden > 0)
    _, grads["W1"], grads["b1"] = affine_backward(dhidden, first)
    return loss, grads
"""


@pytest.fixture(scope="module")
def keys():
    made = make_keys(COURSE, "01_network", PRACTICE_SEED)
    return load_keys(dump_keys(made), exercises_of(Assignment.read(COURSE.source("01_network"))))


@pytest.mark.parametrize(
    ("code", "old", "new", "line"),
    [
        (FORWARD, "+ b", "- b", 4),
        (BACKWARD, "sum(axis=0)", "mean(axis=0)", 4),
        (BACKWARD, '["x"].T', '["x"]', 3),
        (NETWORK, "(hidden > 0)", "(hidden < 0)", 8),
        (NETWORK, "    dhidden = dhidden * (hidden > 0)\n", "", 7),
        (NETWORK, "(hidden > 0)", "((hidden > 0) | (hidden < -50))", 8),  # only pytest sees it
        (NETWORK, "out - targets", "out + targets", 4),
    ],
)
def test_the_line_is_found(notebook, code, old, new, line):
    cells = (FORWARD, BACKWARD, changed(code, old, new))
    place = notebook.located(*cells).places[0]
    assert (place.code, place.line) == (cells[-1].rstrip(), line)
    assert "✗ wrong" in trace_text(trace(*notebook.judged(*cells))) or "shape" in place.text


def test_two_of_three_results_in_each_others_place(notebook):
    exchanged = changed(BACKWARD, "return dx, dw, db", "return db, dw, dx")
    [place] = notebook.located(FORWARD, exchanged).places
    assert place.line == 5 and "Look at the order" in place.text
