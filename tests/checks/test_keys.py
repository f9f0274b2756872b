"""Key files, and what the grading key keeps to itself."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from hingelab.checks.folder import keys_from, practice_keys
from hingelab.checks.judge import judge_all
from hingelab.checks.key import FORMAT, dump_keys
from hingelab.errors import UserError
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.calls import live
from hingelab.sandbox.wire import pack
from support.small_courses import ID, small_course, verdict_on

SOLUTIONS = {"double(x)": "return 2 * x", "triple(x)": "return 3 * x"}
EXERCISES = """
EXERCISES = [
    Exercise(name=name, hints=["?"], examples=[{"x": np.array([1.0, 2.0])}], vectorized=["x"],
             draw=lambda rng: [{"x": rng.rand(3)}], edges=[{"x": np.zeros(1)}])
    for name in ("double", "triple")
]
"""
MISTAKE = '''
from hingelab.checks.catalogue import mistake
@mistake("double", title="Nothing happens")
def unchanged(right, x):
    """It gives x back."""
    return x
'''


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("keys"), SOLUTIONS, EXERCISES)
    return course.write("solutions/mistakes/a.py", MISTAKE).prove()


def test_a_key_is_the_same_at_every_build(small):
    assert dump_keys(small.keys()) == dump_keys(small.keys())


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[1.0, 2.0]", "[2.0, 1.0]", "built with another exercises.py"),
        ("rng.rand(3)", "rng.rand(4)", "built with another exercises.py"),
        ("np.zeros(1)", "np.ones(1)", "built with another exercises.py"),
        ('hints=["?"]', 'hints=["?"], returns=["a", "b"]', "built with another exercises.py"),
        ('"triple"', '"treble"', "triple, which exercises.py lacks"),
        ("import CacheOf", "import Later, CacheOf", "written for a newer hingelab"),
    ],
)
def test_a_key_knows_its_exercises(small, old, new, said):
    code = (small.course.root / f"source/{ID}/exercises.py").read_text()
    key = dump_keys(small.keys())
    assert keys_from(code.replace("?", "Another hint.").replace("\n", "\r\n").encode(), key)
    with pytest.raises(UserError, match=said):
        keys_from(code.replace(old, new).encode(), key)


@pytest.mark.parametrize(
    ("key", "said"),
    [
        (pack({"format": FORMAT + 1}), "newer hingelab. Install"),
        (pack([{"exercise": "double"}]), "older hingelab"),
        (pack({"format": FORMAT, "keys": {"double": {}}}), "damaged"),
        (b"<<<<<<< HEAD", "damaged"),
        (b"", "damaged"),
    ],
)
def test_a_key_of_another_engine_says_what_to_do(small, key, said):
    with pytest.raises(UserError, match=said):
        keys_from((small.course.root / f"source/{ID}/exercises.py").read_bytes(), key)


def test_checks_of_another_notebook_are_noticed(tmp_path):
    first, second = list(shipped_assignments().values())[:2]
    folder = shutil.copytree(first.folder, tmp_path / "work")
    with pytest.raises(UserError, match=f"another version of {second.id}"):
        practice_keys(replace(second, folder=folder))


def test_a_log_of_earlier_calls_carries_no_hidden_input(small):
    keys, log = small.keys(seed=5), []

    def double(x):
        log.append(float(x[0]))
        print(log[::-1])
        assert x.any(), log[::-1]
        return 2 * x

    def triple(x):
        raise ValueError(log[::-1])

    entries = [(keys["double"], live(double), 1), (keys["triple"], live(triple), 1)]
    messages = [verdict.message for verdict in judge_all(entries)]
    secret, public = (float(s.cases[-1]["x"][0]) for s in (keys["double"].hidden, keys["double"]))
    assert secret in log
    assert all(str(public) in text and str(secret) not in text for text in messages)


@pytest.mark.parametrize("factor", [2, 1])
def test_answers_learnt_by_heart_earn_nothing_in_the_grader(small, factor):
    """Neither the right ones, nor those of a known mistake."""
    key = small.keys()["double"]
    known = [float(np.sum(case["x"])) for case in key.cases]
    code = f"def double(x): return {factor} * x if x.sum() in {known} else 0 * x"
    assert verdict_on(key, code).score > 0
    graded = verdict_on(small.keys(seed=5)["double"], code)
    assert graded.score == 0
    assert "the grader's own numbers" in graded.message


def test_a_known_mistake_gets_the_same_verdict_on_any_seed(small):
    verdicts = [
        verdict_on(small.keys(seed)["double"], "def double(x): return x") for seed in (0, 5)
    ]
    assert verdicts[0] == verdicts[1]
    assert (verdicts[0].score, verdicts[0].title("unchanged")) == (5, "Nothing happens")
