"""A call gives the same outcome in a notebook and in the sandbox."""

import sys
import time
from contextlib import nullcontext
from textwrap import dedent, indent

import numpy as np
import pytest

from hingelab.sandbox import limits
from hingelab.sandbox.calls import Request, ResultOf
from hingelab.sandbox.formulas import as_formula
from hingelab.sandbox.here import Here
from hingelab.sandbox.program import Program
from hingelab.sandbox.session import Session
from hingelab.sandbox.wire import Foreign

SETUP = "import numpy as np\nfrom hingelab import my_function"


@pytest.fixture(params=["here", "sandbox"])
def load(request, confined, tmp_path):
    def load(*cells):
        program = Program([dedent(cell) for cell in cells], ["f", "forward"], SETUP)
        if request.param == "here":
            return nullcontext(Here(program, tmp_path).use(lambda here: here))
        return Session(confined, program, {})

    return load


def test_nested_data_crosses_whole_and_functions_in_it_are_called_back(load):
    code = "def f(p, shape):\n    return {'b': p['acts'][0](x=p['W']), (1, 'a'): shape}, 'é', f"
    with load(code) as loaded:
        given = {"W": np.ones(2), "acts": [lambda x: {"twice": 2 * x}]}
        outcome = loaded.function("f")([given, (2, [3])])
    result, text, function = outcome.value
    assert result["b"]["twice"].tolist() == [2, 2]
    assert (result[1, "a"], text, function) == ((2, [3]), "é", Foreign("function"))
    assert outcome.arguments == []


def test_a_change_deep_in_an_argument_is_reported_and_spoils_nothing(load):
    given = {"W": np.ones(2)}
    with load("def f(p):\n    p['W'][0] = 5") as loaded:
        assert loaded.function("f")([given]).arguments[0]["W"].tolist() == [5, 1]
    assert given["W"].tolist() == [1, 1]


def test_a_value_that_multiplies_as_it_is_copied_is_refused(load):
    with load("def f():\n    a = []\n    a += [a] * 50\n    return a") as loaded:
        assert "size limit" in loaded.function("f")([]).error


def test_a_cache_may_be_any_object_and_a_helper_can_be_stood_in_for(load):
    code = """
    def forward(x):
        return double(x), lambda: x
    def double(x):
        raise NotImplementedError
    def f(cache):
        return cache()
    """
    arguments = [ResultOf("forward", [7], 1)]
    requests = [Request(arguments, stand_ins={"double": abs}), Request(arguments), Request([abs])]
    with load(code) as loaded:
        helped, alone = loaded.function("f").batch(requests)
    assert helped.value == 7
    assert (alone.stub, alone.raised_in) == (True, "double")


@pytest.mark.parametrize(
    ("cells", "line"),
    [
        (["\n  \n%pip install a \\\n  b\ndef f():\n    %time 1\n    return 1 / 0"], 7),
        (["%%time\n\ndef f():\n    return 1 / 0"], 4),
        (["x = = 1\n@(lambda g: g)\ndef f():\n    return 1 / 0"], 4),
    ],
)
def test_lines_are_true_to_the_cell(load, cells, line):
    with load(*cells) as loaded:
        outcome = loaded.function("f")([])
    assert f"at line {line}:\n    return 1 / 0" in outcome.error
    assert (outcome.line, outcome.error_type) == (line, "ZeroDivisionError")


def test_a_line_of_a_split_function_counts_within_its_own_cell(confined):
    cells = ["def f():\n    x = 0", "    x += 0\n    return 1 / x"]
    program = Program(cells, ["f"], places=[("head", 1), ("tail", 1)])
    with Session(confined, program, {}) as session:
        assert "at line 2:\n    return 1 / x" in session.function("f")([]).error


def test_an_explainer_gets_the_live_function_in_the_child(confined):
    with Session(confined, Program(["def f(x, y):\n    return x - y"], ["f"]), {}) as session:
        assert session.explain("f", "functools:reduce", [9, 2, 1]).value == 6


def test_the_first_lines_printed_are_kept(load):
    with load("def f():\n    for n in range(29_000): print(n)") as loaded:
        lines = loaded.function("f")([]).printed.split("\n")
    assert lines == [*"0123456789", "... (cut; 29,000 lines in all)"]


@pytest.mark.parametrize(
    ("body", "value", "error"),
    [
        ("with ThreadPoolExecutor() as pool:\n    return list(pool.map(abs, [-1]))", [1], ""),
        ("threading.Thread(target=int).start()", None, "cannot start processes or threads"),
        ("return input()", None, "input()"),
        ("breakpoint()\nreturn 1", 1, ""),
        ("return elsewhere()", None, "Copy the function into this notebook"),
    ],
)
def test_threads_prompts_and_other_notebooks(load, body, value, error):
    start = "import threading\nfrom concurrent.futures import ThreadPoolExecutor"
    with load(start, "elsewhere = my_function('g')", f"def f():\n{indent(body, '    ')}") as loaded:
        outcome = loaded.function("f")([])
    assert outcome.value == value
    assert error in outcome.error


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("while True: pass", 2),
        ("x = 0\ntime.sleep(100)", 3),
        ("sleep(100)", 2),
        ("with np.printoptions(precision=1):\n    while 1:\n        x = 1", None),
        ("while True: time.sleep(0.01)", 2),
        ("while True:\n    try: np.ones(9).sum()\n    except: pass", None),
        ("while True:\n    try:\n        while True: pass\n    except BaseException: pass", None),
        (
            "while True:\n    try: sleep(0.03)\n    except BaseException as error: kept = error",
            None,
        ),
    ],
)
def test_a_live_call_stops_at_the_limit_and_names_its_line(tmp_path, monkeypatch, body, line):
    monkeypatch.setattr(limits, "EXERCISE_SECONDS", 0.1)
    before = sys.gettrace(), sys.settrace, time.sleep
    cells = ["import time\nfrom time import sleep", f"def f():\n{indent(body, '    ')}"]
    here = Here(Program(cells, ["f"], SETUP), tmp_path)
    outcome = here.use(lambda loaded: loaded.function("f")([]))
    assert here.loaded.namespace.get("sleep", time.sleep) is time.sleep
    assert "time limit of 0.1 s" in outcome.error
    assert outcome.line == line or (line is None and outcome.line > 1)
    assert np.get_printoptions()["precision"] == 8
    assert (sys.gettrace(), sys.settrace, time.sleep) == before


FAST = "return X.argmax(axis=1)"
LOOPS = [
    "return np.array(list(map(np.argmax, X)))",
    "return np.fromiter(map(np.ndarray.argmax, X), int)",
    "return list(map(max, X))",
    "return np.vectorize(np.argmax, signature='(n)->()')(X)",
    "return np.vectorize(max)(X[:, 0], 0)",
    "return vectorized(X[:, 0], 0)",
    "return np.frompyfunc(max, 2, 1)(X, 0).astype(float)",
    "return from_python(X, 0).astype(float)",
    "return np.apply_along_axis(max, 1, X)",
    "return list(starmap(max, X))",
    "return functools.reduce(np.add, X)",
    "return len(list(filter(any, X)))",
    "return sorted(X, key=np.argmax)",
    "with ThreadPoolExecutor() as pool:\n    return list(pool.map(max, X))",
    "out = []\nassert all(out.append(max(row)) is None for row in X)\nreturn out",
    "assert (out := [max(row) for row in X])\nreturn out",
    "assert len(X); return [max(row) for row in X]",
    "out = [max(row) for row in X]\nassert out\nreturn out",
    "out = []\nsaved = [keep(out, row) for row in X]\nreturn out",
    "out = []\nignored = list(map(add, X, X))\nfor row in X:\n    assert row.any()\n    out += [1]",
]
NO_LOOPS = [
    FAST,
    f"assert all(0 <= k < 9 for k in X[:, 0])\n{FAST}",
    f"assert all(\n    np.isfinite(row).all()\n    for row in X\n), 'finite'\n{FAST}",
    f"assert all(map(np.any, X))\n{FAST}",
    f"for row in X:\n    assert np.max(row) < 9\n{FAST}",
    f"for row in X:\n    if len(row) != 3:\n        raise ValueError(row)\n{FAST}",
    f"if any(k < 0 for k in X[:, 0]):\n    raise ValueError\n{FAST}",
    f"valid = all(k >= 0 for k in X[:, 0])\nif not valid:\n    raise ValueError\n{FAST}",
    f"validate(X)\n{FAST}",
    f"print(X)\n{FAST}",
    "N, C = map(int, X.shape)\nreturn [X[:, j].sum() for j in range(C)]",
    "return np.vectorize(abs)(X.sum(axis=0))",
]
HELPERS = """
import functools
from concurrent.futures import ThreadPoolExecutor
from itertools import starmap
from operator import add
vectorized, from_python = np.vectorize(max), np.frompyfunc(max, 2, 1)
def keep(out, row):
    out.append(1)
def validate(X):
    for row in X:
        assert len(row) == 3
"""


def test_only_loops_over_the_rows_add_steps(load):
    looping = []
    for body in LOOPS + NO_LOOPS:
        with load(HELPERS, f"def f(X):\n{indent(body, '    ')}") as loaded:
            requests = [Request([np.ones((rows, 3))], "count_lines") for rows in (4, 4, 20)]
            _, few, many = loaded.function("f").batch(requests)
        assert not many.error and few.lines > 0
        assert many.lines == few.lines or many.lines - few.lines >= 16, body
        if many.lines > few.lines:
            looping.append(body)
    assert looping == LOOPS


SEEN = []


def test_only_a_formula_leaves_the_grader_and_either_kind_gets_copies(load):
    secret = 5

    def formula(x):
        x[0] = 0
        return float(np.sum(x))

    kept = [lambda x: secret, lambda x: SEEN.append(x), lambda x, y=secret: y]
    assert [as_formula(each) for each in kept] == [None] * 3
    assert as_formula(formula)
    with load("def f(g):\n    x = np.ones(3)\n    return g(x), x.sum()") as loaded:
        assert loaded.function("f")([formula]).value == (2, 3)
        assert loaded.function("f")([kept[0]]).value == (5, 3)
    with load("def f(g):\n    while True: g(np.ones(1))") as loaded:
        for given in (formula, kept[0]):
            assert "limit of 2,000 calls" in loaded.function("f")([given]).error
