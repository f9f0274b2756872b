"""No grade depends on the seed, no shortcut earns points, and no message gives anything away."""

import ast
import inspect
import re

import numpy as np
import pytest

from hingelab.checks import attempt, failing_input, loss_checks, responses, softmax_checks, standard
from hingelab.checks.judge import judge
from hingelab.checks.key import PRACTICE_SEED
from hingelab.course.authoring.keys import make_key, make_keys
from hingelab.course.authoring.references import mistakes, references
from hingelab.course.layout import Course
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.calls import live
from hingelab.sandbox.wire import pack, plain
from support.fairness import ROOT, seeds, unfair

COURSE = Course.at(ROOT)


def test_two_seeds_give_the_same_grades():
    answers, varying = unfair(COURSE, 1)  # and the practice seed
    assert answers > 500
    assert varying == {}


@pytest.fixture(scope="module")
def graded():
    """Each exercise's key on a seed that is not the practice seed, and its reference solution."""
    return [
        (key, references(COURSE, assignment_id)[name])
        for assignment_id in COURSE.assignment_ids()
        for name, key in make_keys(COURSE, assignment_id, seeds(1)[0]).items()
    ]


def judge_all(pairs):
    return [judge(key, live(function, limited=False), 100) for key, function in pairs]


def always(constant, right):
    """In the right shapes, which is the most that a constant answer could get right."""

    def answer(*arguments):
        result = right(*arguments)
        if not isinstance(result, tuple):
            return np.full(np.shape(result), constant(arguments))
        return np.full(np.shape(result[0]), constant(arguments)), np.zeros(np.shape(result[1]))

    return answer


def test_constant_answers_earn_nothing(graded):
    at_the_start = [lambda given: given[0].shape[1] - 1, lambda given: np.log(given[0].shape[1])]
    pairs = [
        (key, always(constant, right))
        for key, right in graded
        for constant in [lambda _: 0, lambda _: 1, *at_the_start * key.exercise.penalised]
    ]
    assert [(v.name, v.score) for v in judge_all(pairs) if v.score] == []


def data_of(arguments):
    return pack(plain([each for each in arguments if not callable(each)]))


def memorised(key, right, otherwise):
    """Right on everything that checking at home passes to it."""
    known = {}

    def learning(*arguments):
        return known.setdefault(data_of(arguments), right(*arguments))

    def reciting(*arguments):
        inputs = data_of(arguments)
        return known[inputs] if inputs in known else otherwise(*arguments)

    return (make_key(key.exercise, right, [], PRACTICE_SEED), learning), (key, reciting)


def recite(graded, otherwise):
    """The verdicts on memorised answers, in exercises that take arguments."""
    pairs = [memorised(key, f, otherwise(f)) for key, f in graded if key.exercise.examples[0]]
    return judge_all([pair for both in pairs for pair in both])[1::2]


def test_memorised_answers_earn_nothing(graded):
    verdicts = recite(graded, lambda right: always(lambda _: 0.5, right))
    assert len(verdicts) > 40
    assert [(v.name, v.score) for v in verdicts if v.score] == []


def quoting_its_input(*arguments):
    raise ValueError(arguments)


@pytest.mark.parametrize(
    "otherwise",
    [
        lambda right: always(lambda _: 0.5, right),
        lambda _: quoting_its_input,
        lambda _: lambda *_: np.ones((13, 13)),
    ],
    ids=["wrong values", "an exception", "a wrong shape"],
)
def test_failing_on_the_seeded_inputs_shows_none_of_their_numbers(graded, otherwise):
    for verdict in recite(graded, otherwise):
        assert "the grader's own numbers" in verdict.message
        assert not re.search(r"\d", verdict.message), verdict.name


def test_messages_do_not_depend_on_the_seed(graded):
    """So they cannot hold a seeded number."""
    catalogue = mistakes(COURSE)
    pairs = []
    for key, right in graded:
        if key.name in (
            "svm_loss_naive",
            "svm_example_loss",
            "kl_divergence",
            "elastic_net_penalty",
        ):
            other = make_key(key.exercise, right, catalogue, seeds(2)[1])
            wrong = [m.made_in(right) for m in catalogue if m.applies_to(key.exercise)]
            pairs += [(k, f) for f in [*wrong, always(lambda _: 7, right)] for k in (key, other)]
    messages = [verdict.message for verdict in judge_all(pairs)]
    assert all(messages)
    assert messages[::2] == messages[1::2]


def test_no_explanation_or_hint_holds_the_solution(graded):
    formulas = {
        ast.unparse(node).replace(" ", "")
        for assignment_id in COURSE.assignment_ids()
        for cell in Assignment.read(COURSE.source(assignment_id)).cells
        if cell.kind == "code" and cell.grading.get("solution")
        for node in ast.walk(ast.parse(cell.source))
        if isinstance(node, ast.BinOp | ast.Call) and len(ast.unparse(node)) > 6
    }
    texts = [t for key, _ in graded for t in (*key.explanations.values(), *key.exercise.hints)]
    for module in (attempt, failing_input, loss_checks, responses, softmax_checks, standard):
        nodes = ast.walk(ast.parse(inspect.getsource(module)))
        texts += [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    everything = "\n".join(texts).replace(" ", "")
    assert len(formulas) > 100
    assert [formula for formula in formulas if formula in everything] == []


def test_explanations_that_students_see_stand_alone(graded):
    """A variant's docstring refers to the first's, and some are notes for staff."""
    for key, _ in graded:
        signatures = key.main.signatures + key.edges.signatures
        for name in {*key.probes, *(n for each in signatures for n in each.diagnoses)}:
            assert not re.search("^The same|The checks", key.explanations[name]), (key.name, name)
