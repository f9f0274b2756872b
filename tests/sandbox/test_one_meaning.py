"""The loader, held against a real kernel: a notebook earns the same in both."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from jupyter_client.manager import start_new_kernel

from support.grading_one import SVM, graded, scored_here, seeded
from support.hard_cases import VECTORIZED, code_cell
from support.synthetic import cell, solved

EXERCISES = ["svm_example_loss", "svm_initial_loss", "svm_loss_after_scaling"]
FILES = {"mine.py": b"UNIT = 1\ndef unit():\n    return UNIT\n", "unit.txt": b"1"}
START = """
import mine
from mine import unit
ONE, ZERO = 1, 0
config = {"one": 1}
table = np.ones(3)
class Settings:
    one = 1
def hinge(x):
    return np.maximum(ZERO, x)
def set_one(value):
    global ONE
    ONE = value
def spoil():
    config.update(one=3)
"""
WORK = [
    "def svm_example_loss(scores, label, delta):\n"
    "    %time terms = scores\n"
    "    rivals = %time np.delete(scores, label)\n"
    "    return sum(hinge(rivals - scores[label] + delta))",
    "check(svm_example_loss)",
    "def svm_initial_loss(num_classes, delta):\n"
    "    return (num_classes - config['one']) * delta * Settings.one * unit()",
    "check(svm_initial_loss)",
    "def svm_loss_after_scaling(loss, factor):\n    return max(factor, 0) * loss * ONE * table[0]",
    "points = check(svm_loss_after_scaling)",
]
ORDINARY = [
    *("x = 3", "X = np.eye(2)\nprint(X @ X)", "import math, random\nnp.random.seed(1)"),
    *("sum = 0", "max = 7", "del sum", "del max", "list = [1]\nlen = 2\nfloat = None"),
    *("svm_initial_loss = 3 / 350", "del svm_example_loss", "del hinge", "del config"),
    *("ONE = 10", "ONE = 1", "ONE += 1", "ZERO = -1", "ZERO: int = 0", "set_one(2)", "set_one(1)"),
    *("config['one'] = 2", "config['one'] = 1", "config.clear()", "spoil()"),
    *("alias = config\nalias['one'] = 5", "table *= 2", "table[:] = 1", "table.fill(4)"),
    *("np.add(table, 1, out=table);", "Settings.one = 0", "Settings.one = 1"),
    *("mine.UNIT = 2", "mine.UNIT = 1", "ONE = int(open('unit.txt').read())"),
    *("for ONE in (5, 1):\n    pass", "for ONE in (1, 5):\n    pass", "(ONE := 4)"),
    *("[ONE for ONE in range(5)]", "if False:\n    ONE = 9", "globals()['ONE'] = 1"),
    *("def hinge(x):\n    return x", "hinge = lambda x: x * (x > 0)", "from numpy import *"),
    "def svm_initial_loss(num_classes, delta):\n    return 10",
    "def svm_initial_loss(num_classes, delta):\n    return (num_classes - 1) * delta",
    "from functools import partial\nsvm_loss_after_scaling = partial(svm_loss_after_scaling)",
    "try:\n    import no_such_module\nexcept ImportError:\n    ONE = 1",
    *("%time ONE = 1", "%%time\nONE = 2", "\n\n%%capture\nZERO = 0", "%matplotlib --list"),
    *("%timeit -n1 -r1 ONE = 7", "%run mine.py\nONE = UNIT", "%pwd\nONE = 1", "%%demo\nONE = 8"),
    *("np.seterr(all='raise');", "check(svm_initial_loss)", "print(check(svm_example_loss))"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    for file in SVM.folder.iterdir():
        if file.is_file():
            (folder / file.name).write_bytes(file.read_bytes())
    return folder


@pytest.fixture(scope="module")
def kernel(folder):
    manager, client = start_new_kernel(cwd=folder)

    def run(source, **expressions):
        reply = client.execute_interactive(
            source, user_expressions=expressions, output_hook=lambda _: None, timeout=60
        )["content"]
        if reply["status"] != "ok":
            return None
        found = reply["user_expressions"]
        return {k: v["data"]["text/plain"] for k, v in found.items() if v["status"] == "ok"}

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run_all(kernel, cells):
    """The cells that ran without an error, and each exercise's best at a check or at the end."""
    kernel("%reset -f\nimport sys\nsys.modules.pop('mine', None)\ndel sys")
    best, kept = dict.fromkeys(EXERCISES, 0.0), []
    for source in cells:
        checked = [name for name in EXERCISES if f"check({name})" in source]
        if checked:
            checks = {name: f"check({name})" for name in checked}
            for name, points in kernel("pass", **checks).items():
                best[name] = max(best[name], float(points))
        if checked or kernel(source) is not None:
            kept.append(source)
    for name, points in kernel("pass", **{n: f"check({n})" for n in EXERCISES}).items():
        best[name] = max(best[name], float(points))
    return kept, best


additions = st.lists(
    st.tuples(st.integers(0, len(WORK)), st.sampled_from(ORDINARY)), min_size=2, max_size=7
)


@seeded(15)
@given(additions)
@example([])
@example([(6, "svm_initial_loss = 3 / 350"), (6, "sum = 0"), (6, "table *= 2")])
@example([(0, "ONE = 10"), (0, "spoil()"), (6, "set_one(1)"), (6, "config['one'] = 1")])
def test_ordinary_cells_mean_what_they_mean_in_a_kernel(kernel, confined, folder, added):
    cells = [SVM.setup, START]
    for position, source in enumerate([*WORK, "pass"]):
        cells += [extra for where, extra in added if where == position] + [source]
    kept, expected = run_all(kernel, cells)
    if not added:
        assert expected == {name: SVM.points[name] for name in EXERCISES}

    notebook = solved() | {"cells": [cell(solved(), "setup"), *map(code_cell, kept[1:])]}
    for result in graded(notebook, confined, FILES), scored_here(notebook, folder):
        scores = {v.name: v.score for v in result.exercises if v.name in EXERCISES}
        assert scores == expected, result.as_text()


@pytest.mark.parametrize(
    ("start", "points"),
    [("assert all(0 <= k < W.shape[1] for k in y)", 4), ("sum(map(max, X))", 2.5)],
)
def test_a_kernel_counts_loops_as_the_grader_does(kernel, confined, start, points):
    source = cell(solved(), VECTORIZED)["source"].replace("    return", f"    {start}\n    return")
    kernel("%reset -f")
    kernel(SVM.setup)
    assert float(kernel(f"\n%pwd\n{source}", got="check(svm_loss_vectorized)")["got"]) == points
    assert graded(solved(cells={VECTORIZED: source}), confined).score == 16 + points
