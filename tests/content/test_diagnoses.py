"""Verdicts and diagnoses on solutions as students write them. All are synthetic and model-labelled.

Each is one of a few right solutions, with the edits that a student's slip would make.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SVM_LOOPS = """
def svm_loss_naive(W, X, y, reg):
    dW = np.zeros(W.shape)
    num_classes = W.shape[1]
    num_train = X.shape[0]
    loss = 0.0
    for i in range(num_train):
        scores = X[i].dot(W)
        correct_class_score = scores[y[i]]
        for j in range(num_classes):
            if j == y[i]:
                continue
            margin = scores[j] - correct_class_score + 1
            if margin > 0:
                loss += margin
                dW[:, j] += X[i]
                dW[:, y[i]] -= X[i]
    loss /= num_train
    dW /= num_train
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW
"""
SVM_PAIRS = """
import itertools

def svm_loss_naive(W, X, y, reg):
    N = X.shape[0]
    loss, dW = reg * np.sum(W * W), 2 * reg * W
    for i, j in itertools.product(range(N), range(W.shape[1])):
        if j != y[i]:
            m = 1 + X[i] @ (W[:, j] - W[:, y[i]])
            loss += max(0, m) / N
            dW[:, j] += (m >= 0) * X[i] / N
            dW[:, y[i]] -= (m >= 0) * X[i] / N
    return loss, dW
"""
SVM = """
def svm_loss_vectorized(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    correct = scores[range(num_train), y].reshape(-1, 1)
    margins = np.maximum(0, scores - correct + 1)
    margins[range(num_train), y] = 0
    loss = np.sum(margins) / num_train + reg * np.sum(W * W)
    mask = np.zeros(margins.shape)
    mask[margins > 0] = 1
    mask[range(num_train), y] = -np.sum(mask, axis=1)
    dW = X.T.dot(mask) / num_train + 2 * reg * W
    return loss, dW
"""
SVM_MATRIX = """
def svm_loss_vectorized(W, X, y, reg):
    n = X.shape[0]
    scores = X.dot(W)
    yi_scores = scores[np.arange(n), y]
    margins = np.maximum(0, scores - np.matrix(yi_scores).T + 1)
    margins[np.arange(n), y] = 0
    loss = np.mean(np.sum(margins, axis=1))
    loss += reg * np.sum(W * W)
    binary = margins
    binary[margins > 0] = 1
    row_sum = np.sum(binary, axis=1)
    binary[np.arange(n), y] = -row_sum.T
    dW = np.dot(X.T, binary)
    dW /= n
    dW += 2 * reg * W
    return loss, dW
"""
SQUARED = """
def squared_hinge_loss(W, X, y, reg):
    N = X.shape[0]
    scores = X @ W
    margins = np.maximum(0, scores - scores[np.arange(N), y][:, None] + 1)
    margins[np.arange(N), y] = 0
    loss = np.sum(margins ** 2) / N + reg * np.sum(W ** 2)
    G = 2 * margins
    G[np.arange(N), y] = -G.sum(axis=1)
    dW = X.T @ G / N + 2 * reg * W
    return loss, dW
"""
SOFTMAX_LOOPS = """
def softmax_loss_naive(W, X, y, reg):
    loss = 0.0
    dW = np.zeros_like(W)
    num_train = X.shape[0]
    num_classes = W.shape[1]
    for i in range(num_train):
        f = X[i].dot(W)
        f -= np.max(f)
        p = np.exp(f) / np.sum(np.exp(f))
        loss += -f[y[i]] + np.log(np.sum(np.exp(f)))
        for j in range(num_classes):
            dW[:, j] += (p[j] - (j == y[i])) * X[i]
    loss /= num_train
    dW /= num_train
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW
"""
SOFTMAX_MATH = """
import math

def softmax_loss_naive(W, X, y, reg):
    N, D = X.shape
    C = W.shape[1]
    S = X @ W
    loss = 0
    dW = np.zeros((D, C))
    for i in range(N):
        top = max(S[i])
        exps = [math.exp(s - top) for s in S[i]]
        total = sum(exps)
        loss += math.log(total) + top - S[i, y[i]]
        for j in range(C):
            for d in range(D):
                dW[d, j] += exps[j] / total * X[i, d]
        dW[:, y[i]] -= X[i]
    return loss / N + reg * np.sum(W ** 2), dW / N + 2 * reg * W
"""
SOFTMAX = """
def softmax_loss_vectorized(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    scores -= np.max(scores, axis=1, keepdims=True)
    sums = np.sum(np.exp(scores), axis=1, keepdims=True)
    probs = np.exp(scores) / sums
    loss = np.sum(np.log(sums)) - np.sum(scores[range(num_train), y])
    loss = loss / num_train + reg * np.sum(W * W)
    probs[range(num_train), y] -= 1
    dW = X.T.dot(probs) / num_train + 2 * reg * W
    return loss, dW
"""

HALF_SLOPE = {"2 * reg * W": "reg * W"}
HALF_PENALTY = {"reg * np.sum(W": "0.5 * reg * np.sum(W"}
DIVIDED_LAST = {"    dW /= num_train\n": "", "return loss, dW": "return loss, dW / num_train"}
TRUE_CLASS = {"            if j == y[i]:\n                continue\n": ""}
LOG_OF_P = {"-f[y[i]] + np.log(np.sum(np.exp(f)))": "-np.log(p[y[i]])"}
COMPREHENSION = {"scores[range(num_train), y]": "np.array([s[c] for s, c in zip(scores, y)])"}


def edited(source, *edits):
    for old, new in (pair for edit in edits for pair in edit.items()):
        assert old in source
        source = source.replace(old, new)
    return "import numpy as np\n" + source


RIGHT = {
    "unused import that fails": "from past.builtins import xrange\n" + edited(SVM_LOOPS),
    "active at the kink": edited(SVM_PAIRS),
    "np.matrix": edited(SVM_MATRIX),
    "loop over the classes": edited(
        SVM, {"X.T.dot(mask)": "np.array([column @ X for column in mask.T]).T"}
    ),
    "float16": edited(SQUARED, {"return loss, dW": "return np.float16(loss), np.float16(dW)"}),
    "math module": edited(SOFTMAX_MATH),
    "prints": edited(SOFTMAX, {"    return": "    print(probs)\n    return"}),
}
# The diagnoses that each must get, and no others.
NAMED = [
    ("penalty_gradient_half", edited(SVM_MATRIX, HALF_SLOPE)),
    ("penalty_gradient_missing", edited(SQUARED, {" + 2 * reg * W": ""})),
    ("penalty_gradient_double", edited(SVM, HALF_PENALTY)),
    ("penalty_gradient_averaged", edited(SOFTMAX_LOOPS, DIVIDED_LAST)),
    ("penalty_missing", edited(SOFTMAX, {" + reg * np.sum(W * W)": ""})),
    ("penalty_halved", edited(SVM_LOOPS, HALF_PENALTY, HALF_SLOPE)),
    ("true_class_counted", edited(SVM_LOOPS, TRUE_CLASS)),
    ("not_averaged", edited(SVM_PAIRS, {" / N": ""})),
    ("no_max_shift", edited(SOFTMAX_MATH, {"max(S[i])": "0"})),
    ("no_max_shift", edited(SOFTMAX_LOOPS, {"np.max(f)": "f[y[i]]"})),
    ("global_max_shift", edited(SOFTMAX, {"max(scores, axis=1, keepdims=True)": "max(scores)"})),
    ("log_of_zero", edited(SOFTMAX_LOOPS, LOG_OF_P)),
    ("still_loops", edited(SVM, COMPREHENSION)),
    ("penalty_halved log_of_zero", edited(SOFTMAX_LOOPS, HALF_PENALTY, HALF_SLOPE, LOG_OF_P)),
    (
        "penalty_gradient_half penalty_gradient_averaged",
        edited(SVM_LOOPS, HALF_SLOPE, DIVIDED_LAST),
    ),
    ("true_class_counted not_averaged", edited(SVM_LOOPS, TRUE_CLASS, {"loss /= num_train": ""})),
    ("still_loops penalty_gradient_half", edited(SVM, COMPREHENSION, HALF_SLOPE)),
    ("kink_inconsistent", edited(SVM_PAIRS, {"-= (m >= 0)": "-= (m > 0)"})),
    # With integer weights at the kink, this zeros_like would hide the mistake.
    (
        "kink_inconsistent",
        edited(
            SVM_PAIRS,
            {"-= (m >= 0)": "-= (m > 0)", "2 * reg * W": "np.zeros_like(W)"},
            {"return loss, dW": "return loss, dW + 2 * reg * W"},
        ),
    ),
    ("epsilon_in_log", edited(SOFTMAX_LOOPS, LOG_OF_P, {"(p[y[i]])": "(p[y[i]] + 1e-8)"})),
    ("ten_classes", edited(SVM_LOOPS, {"W.shape[1]": "10"}, HALF_PENALTY, HALF_SLOPE)),
    ("needs_n_equal_c", edited(SVM, {".reshape(-1, 1)": ""})),
    ("uses_global", "n = 500\n" + edited(SOFTMAX, {"loss / num_train": "loss / n"})),
]
OVERWRITES = edited(SVM_LOOPS, {"dW[:, j] += X[i]": "dW[:, j] = X[i]"})
SIZE_FOR_SLOPE = edited(SOFTMAX, {"2 * reg * W": "2 * reg * np.abs(W)"})
WRONG_PRODUCT = edited(SQUARED, {"X.T @ G": "X @ G"})
UNKNOWN_NAME = edited(SVM, {"X.shape[0]": "X_dev.shape[0]"})
# It runs when N == C, but also whenever N > C, so that shape is not the cause.
WRONG_ROW = edited(SVM_LOOPS, {"dW[:, j] += X[i]": "dW[:, j] += X[j]"})
UNNAMED = [OVERWRITES, SIZE_FOR_SLOPE, WRONG_PRODUCT, UNKNOWN_NAME, WRONG_ROW]


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """What one run of `hingelab check` says of each source."""
    folder = tmp_path_factory.mktemp("solutions")
    sources = [*RIGHT.values(), *(source for _, source in NAMED), *UNNAMED]
    paths = [folder / f"solution_{number}.py" for number in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(source)
    command = [Path(sys.executable).with_name("hingelab"), "check", "--json", *paths]
    results = json.loads(subprocess.run(command, capture_output=True).stdout)["submissions"]
    return {source: each["exercises"][0] for source, each in zip(sources, results, strict=True)}


@pytest.mark.parametrize("style", RIGHT)
def test_right_styles_pass(verdicts, style):
    assert verdicts[RIGHT[style]]["status"] == "passed"


@pytest.mark.parametrize(("names", "source"), NAMED, ids=[names for names, _ in NAMED])
def test_mistakes_get_their_names(verdicts, names, source):
    verdict = verdicts[source]
    assert sorted(verdict["diagnoses"]) == sorted(names.split())
    assert verdict["score"] < verdict["max_score"]


def test_other_mistakes_fail_with_no_name(verdicts):
    assert [(verdicts[s]["status"], verdicts[s]["diagnoses"]) for s in UNNAMED] == [
        ("failed", [])
    ] * 5


def test_an_unnamed_mistake_shows_the_smallest_input_and_the_entries(verdicts):
    message = verdicts[SIZE_FOR_SLOPE]["message"]
    assert "X = np.array([[1.5, 0.5]])" in message
    # Two of the six weights are -1, and reg is 0.3.
    assert "2 of 6:\n    [0, 1] is 0.6, expected -0.6\n    [1, 2] is 0.6, expected -0.6" in message
    # One example cannot show that a column is overwritten, so the next input is shown.
    assert "y = np.array([0, 1, 2])" in verdicts[OVERWRITES]["message"]


def test_an_exception_points_at_the_line_and_gives_the_shapes(verdicts):
    line = "    dW = X @ G / N + 2 * reg * W"
    message = verdicts[WRONG_PRODUCT]["message"]
    assert f"at line {WRONG_PRODUCT.splitlines().index(line) + 1}:\n{line}" in message
    assert "W of shape (2, 3), X of shape (1, 2), y of shape (1,)" in message
    assert "name 'X_dev' is not defined" in verdicts[UNKNOWN_NAME]["message"]


def test_each_mistake_costs_only_its_own_checks(verdicts):
    checks = verdicts[dict(NAMED)["still_loops penalty_gradient_half"]]["checks"]
    lost = [title for title, passed in checks.items() if not passed]
    assert lost == ["penalty's gradient", "no loop over examples"]
