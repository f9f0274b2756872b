"""The line and the sentence, for each kind of mistake."""

import pytest

from support.drafts import SOFTMAX_LOOPS, SOFTMAX_TABLES, SVM_LOOPS, SVM_TABLES, changed

# The code, the old and the new text, the first place's line, and what it must say.
MISTAKES = {
    "operator": (SVM_LOOPS, "correct + 1", "correct - 1", 15, "`margin` is 2 too low"),
    "right so far": (SVM_LOOPS, "correct + 1", "correct + 3", 15, "`correct` are right"),
    "second line of a statement": (SVM_TABLES, "+ 1)", "+ 2)", 6, "`margins`"),
    "index": (SVM_LOOPS, "scores[y[i]]", "scores[0]", 11, "`correct`"),
    "axis": (SOFTMAX_TABLES, ".sum(axis=1,", ".sum(axis=0,", 5, "`total` has shape (1, "),
    "= for +=": (SVM_LOOPS, "j] += X", "j] = X", 18, "throws away what `dW` held"),
    "too shallow": (SVM_LOOPS, "    dW[:, y[i]]", "dW[:, y[i]]", 19, "indentation"),
    "too deep": (SVM_LOOPS, "    loss /=", "        loss /=", 20, "should run once"),
    "no mean": (SVM_LOOPS, "    dW /= num_train\n", "", 20, "changes `dW` is missing"),
    "true class kept": (SVM_TABLES, "    margins[np.arange(N), y] = 0\n", "", 5, "of each row"),
    "no penalty": (SVM_LOOPS, "    dW += 2 * reg * W\n", "", 21, "a step is missing"),
    "no shift": (SOFTMAX_LOOPS, "        s = s - s.max()\n", "", 4, "changes `s` is missing"),
    "no first value": (SVM_LOOPS, "    loss = 0.0\n", "", 7, "`loss`"),
    "no column": (SVM_TABLES, ".reshape(N, 1)", "", 4, "`correct` has shape (5,)"),
    "mask of booleans": (SVM_TABLES, "(margins > 0).astype(float)", "margins > 0", 9, "True and"),
    "order of results": (SVM_TABLES, "loss, dW", "dW, loss", 12, "order"),
    "loss alone": (SVM_TABLES, "loss, dW", "loss", 12, "should return 2 values"),
    "maximum from 0": (SOFTMAX_LOOPS, "s.max()", "max(0, s.max())", 5, "`max(0, s.max())`"),
    "row for column": (SVM_LOOPS, "dW[:, j]", "dW[j]", 18, "`dW[j]` has shape (4,) and `X[i]`"),
    "star for product": (SVM_LOOPS, "X[i].dot(W)", "X[i] * W", 10, "(3,) and `W` has shape (3, 4)"),
    "np.max": (SVM_TABLES, "np.maximum", "np.max", 5, "takes the second as an axis"),
    "python's sum": (SVM_TABLES, "np.sum(W**2)", "sum(W**2)", 8, "Python's own"),
    "table of pairs": (SOFTMAX_TABLES, ".ravel()", "", 6, "make a (5, 5) table"),
    "shift by the true score": (SOFTMAX_LOOPS, "s.max()", "s[y[i]]", 5, "`s`"),
    "true column only": (
        *(SOFTMAX_LOOPS, "dW += np.outer(X[i], p)", "dW[:, y[i]] += p[y[i]] * X[i]"),
        *(10, "`dW`"),
    ),
    "softmax twice": (
        *(SOFTMAX_LOOPS, "p = np.exp(s) / total"),
        *("p = np.exp(np.exp(s) / total) / np.exp(np.exp(s) / total).sum()", 8, "`p`"),
    ),
    "epsilon in the log": (
        *(SOFTMAX_LOOPS, "np.log(total) - s[y[i]]", "-np.log(np.exp(s[y[i]]) / total + 1e-9)"),
        *(7, "`loss`"),
    ),
}


@pytest.mark.parametrize(("code", "old", "new", "line", "words"), MISTAKES.values(), ids=MISTAKES)
def test_the_first_place_is_the_mistake(notebook, code, old, new, line, words):
    places = notebook.located(changed(code, old, new)).places
    assert (places[0].line, len(places) <= 2) == (line, True), places
    assert words in places[0].text
    if len(old) > 12 and old.strip() not in new:
        assert not any(old.strip() in place.text for place in places), "the mended code is shown"


@pytest.mark.parametrize("code", [SVM_LOOPS, SVM_TABLES, SOFTMAX_LOOPS, SOFTMAX_TABLES])
def test_right_code_gets_no_place(notebook, code):
    verdict = notebook.located(code)
    assert (verdict.status, verdict.places, verdict.note) == ("passed", [], "")


def test_three_loops_are_not_taken_for_an_endless_one(notebook):
    entries = "for d in range(len(W)):\n                    dW[d, j] += X[i, d] * 2"
    code = changed(SVM_LOOPS, "dW[:, j] += X[i]", entries)
    assert notebook.located(code).places[0].line == 19


def test_a_step_that_would_mend_only_one_value_is_no_second_place(notebook):
    code = changed(SVM_TABLES, "    margins[np.arange(N), y] = 0\n", "")
    assert [place.line for place in notebook.located(code).places] == [5]


def test_a_list_that_stays_empty(notebook):
    code = """
        def minibatch_descent(loss, W, X, y, reg, batches, rates):
            losses = []
            for rows, rate in zip(batches, rates):
                W = W - rate * loss(W, X[rows], y[rows], reg)[1]
            return W, np.array(losses)
    """
    place = notebook.located(code).places[0]
    assert (place.line, place.text) == (4, "The loop that ends here never changes `losses`.")


def test_two_slips_get_two_places(notebook):
    code = changed(SVM_LOOPS, "loss += margin", "loss = margin", "2 * reg", "3 * reg")
    assert {place.line for place in notebook.located(code).places[:2]} == {17, 23}


def test_two_slips_in_one_value(notebook):
    code = changed(SVM_LOOPS, "j] += X", "j] = X", "    dW /= num_train\n", "")
    first, second, *_ = notebook.located(code).places
    assert (first.line, second.line) == (18, 19)
    assert "throws away" in first.text
    assert "a step is missing" in second.text


def test_an_overflow_gets_its_line_beside_an_ordinary_slip(notebook):
    code = changed(SOFTMAX_LOOPS, "        s = s - s.max()\n", "", "-= 1", "+= 1")
    sign, shift, *_ = notebook.located(code).places
    assert (sign.line, shift.line) == (8, 4)
    assert shift.text.endswith("This is left after the change at line 8.")


def test_one_misunderstanding_on_two_lines(notebook):
    code = changed(SVM_LOOPS, "+= X[i]", "+= margin * X[i]", "-= X[i]", "-= margin * X[i]")
    (place,) = notebook.located(code).places
    assert (place.line, place.text[-26:]) == (18, "The same goes for line 19.")


def test_the_penalty_before_the_mean_is_no_slip_of_indentation(notebook):
    means = "    loss /= num_train\n    dW /= num_train\n"
    code = changed(SVM_LOOPS, means, "", "    return", f"{means}    return")
    place = notebook.located(code).places[0]
    assert (place.line, "Look at the order" in place.text) == (20, True)


def test_a_line_too_many_is_not_said_to_be_out_of_order(notebook):
    again = "    p = np.exp(p) / np.exp(p).sum(axis=1, keepdims=True)\n    p[np"
    place = notebook.located(changed(SOFTMAX_TABLES, "    p[np", again)).places[0]
    assert (place.line, "What is this line for?" in place.text) == (8, True)


def test_a_helper_that_is_called_once_has_no_passes(notebook):
    helper = "def best(scores):\n    found = scores.argmin(1)\n    return found"
    code = "def error_rate(scores, y):\n    return np.mean(best(scores) != y)"
    assert "is wrong in every entry" in notebook.located(helper, code).places[0].text


def test_a_list_that_is_never_made_or_never_filled(notebook):
    code = changed(SVM_LOOPS, "loss += margin", "terms.append(margin)", "loss /=", "loss = 0 /")
    assert notebook.located(code).places[0].line == 17
    code = changed(SVM_LOOPS, "loss = 0.0", "terms = []", "loss += margin", "pass")
    code = changed(code, "loss /= num_train", "loss = np.mean(terms)")
    assert "`terms`" in notebook.located(code).places[0].text


def test_a_scaled_value_is_right_if_the_scale_does_no_harm(notebook):
    early = "p = np.exp(s) / total / N\n    q = p - np.eye(W.shape[1])[y] / N"
    code = changed(SOFTMAX_TABLES, "p = np.exp(s) / total\n    p[np.arange(N), y] -= 1", early)
    code = changed(code, "X.T @ p / N + 2", "X.T @ q + 3")
    assert "`q` are right" in notebook.located(code).places[0].text
    code = changed(code, "X.T @ q + 3", "X.T @ q + 2", "total / N", "total / N / N")
    place = notebook.located(code).places[0]
    assert (place.line, "`p` is 5 times too small" in place.text) == (7, True)


def test_the_edit_for_one_slip_is_not_quoted_for_the_next(notebook):
    code = changed(
        SOFTMAX_LOOPS, "np.log(total) - s[y[i]]", "-np.log2(np.exp(s[y[i]]) / total + 1e-9)"
    )
    assert not any("np.log(" in place.text for place in notebook.located(code).places)


def test_a_crash_is_marked_where_it_was_made_and_where_it_showed(notebook):
    made, shown = notebook.located(changed(SVM_TABLES, ".reshape(N, 1)", "")).places
    assert (made.line, shown.line) == (4, 5)
    assert "`scores` has shape (5, 4) and `correct` has shape (5,)" in shown.text


def test_one_array_filtered_and_the_other_whole(notebook):
    code = """
        def kl_divergence(p, q):
            p = p[p > 0]
            return np.sum(p * np.log(p / q))
    """
    text = " ".join(place.text for place in notebook.located(code).places)
    assert "`p` has shape (2,) and `q` has shape (3,)" in text


def test_an_overflow_of_math_exp(notebook):
    code = """
        def cross_entropy_loss(scores, label):
            total = 0
            for s in scores:
                total += math.exp(s)
            return math.log(total) - scores[label]
    """
    text = " ".join(place.text for place in notebook.located("import math", code).places)
    assert "`math.exp(s)`" in text
    assert "overflows" in text


def test_the_log_of_a_probability_of_zero(notebook):
    code = changed(SOFTMAX_LOOPS, "np.log(total) - s[y[i]]", "-np.log(np.exp(s[y[i]]) / total)")
    place = notebook.located(code).places[0]
    assert place.line == 7
    assert "gives -inf" in place.text


def test_a_mistake_in_a_helper_of_another_cell(notebook):
    helper = "def hinge(gaps):\n    raised = gaps + 2\n    return np.maximum(0, raised)"
    code = changed(SVM_TABLES, "np.maximum(0, scores - correct\n", "hinge(scores - correct\n")
    place = notebook.located(helper, changed(code, "+ 1)", ")")).places[0]
    assert (place.code, place.line) == (helper, 2)


def test_a_variable_of_the_notebook_for_an_argument(notebook):
    place = notebook.located("n = 500", changed(SVM_TABLES, "sum() / N", "sum() / n")).places[0]
    assert place.line == 8
    assert "`n` is a variable of your notebook" in place.text


@pytest.mark.parametrize(
    "loop", ["np.array([row.max() for row in s])", "np.apply_along_axis(np.max, 1, s)"]
)
def test_a_loop_in_a_vectorized_exercise(notebook, loop):
    code = changed(SOFTMAX_TABLES, "s.max(axis=1, keepdims=True)", f"{loop}[:, None]")
    (place,) = notebook.located(code).places
    assert (place.line, place.text) == (4, "This line goes through the examples one at a time.")


def test_a_changed_argument(notebook):
    code = """
        def softmax_score_gradient(probabilities, label):
            slopes = probabilities
            slopes[label] -= 1
            return slopes
    """
    alias, write = notebook.located(code).places
    assert (alias.line, write.line) == (2, 3)
    assert "the caller's `probabilities`" in write.text


def test_with_no_line_confirmed_it_says_how_far_the_work_is_right(notebook):
    code = """
        def cross_entropy_loss(scores, label):
            shifted = scores - scores.max()
            a = np.tanh(shifted)
            b = np.cumsum(a) * 0.37
            c = np.cos(b)
            return c.std() * 1.9
    """
    verdict = notebook.located(code)
    assert verdict.places == []
    assert verdict.note.startswith("`shifted` is right.")


@pytest.mark.parametrize(
    "code",
    [
        "def car_room_to_fall():\n    return 4.9 - 2.0",
        "def svm_initial_loss(num_classes, delta):\n    return num_classes * delta",
        "largest_stable_rate = (lambda reg: 2 / reg)",
    ],
)
def test_nothing_is_given_away_of_a_prediction_or_a_formula(notebook, code):
    _, key, _ = notebook.judged(code)
    assert [place.text for place in notebook.located(code).places] == [
        "Go through this line again."
    ]
    assert not any(steps for *_, steps in key.milestones)


@pytest.mark.parametrize("name", ["example", "code", "arguments", "most_lines", "self"])
def test_an_undefined_name_may_be_one_of_the_tutors_own(notebook, name):
    code = changed(SVM_LOOPS, "loss += margin", f"loss += {name}")
    assert notebook.located(code).places[0].line == 17


def test_a_line_in_another_cell_is_named_with_its_function_and_marked_once(notebook):
    helper = "def spread(scores):\n    top = np.sort(scores); low = np.cumsum(top)\n    return low"
    own = "def svm_example_loss(scores, label, delta):\n    return np.median(spread(scores))"
    first, second = notebook.located(helper, own).places
    assert (first.code, first.line) == (own, 2)
    assert "here or on line 2 of `spread`, or a step is missing" in first.text
    assert (second.code, second.line) == (helper, 2)
