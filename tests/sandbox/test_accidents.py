"""Right work keeps its points through the accidents of an ordinary week."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from hingelab.checks.folder import practice_keys
from hingelab.checks.submission import function_here, score, score_and_cells
from hingelab.checks.work import find_work, find_works
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox import launcher, limits
from hingelab.sandbox.calls import live
from support.grading_one import KEYS, SVM, as_files, graded, scored_here, work_of
from support.hard_cases import NAIVE, VECTORIZED, before, change, code_cell, naive_starts_with
from support.released import held_notebook
from support.synthetic import ROOT, blank, cell, dumps, solved


def edited(*edits, notebook=None):
    notebook = notebook or solved()
    for edit in edits:
        edit(notebook)
    return notebook


def at_the_end(*sources):
    return lambda notebook: notebook["cells"].extend(map(code_cell, sources))


def margin_is(expression):
    return change(NAIVE, lambda source: source.replace("+ 1", f"+ {expression}"))


EXPERIMENT = cell(solved(), VECTORIZED)["source"].replace("+ 1", "+ 10")
ACCIDENTS = {
    "rebound": [at_the_end("svm_initial_loss = 3 / 350")],
    "builtin-shadowed": [margin_is("sum([1])"), at_the_end("sum = 0")],
    "experiment": [at_the_end(EXPERIMENT)],
    "experiment-checked": [at_the_end(EXPERIMENT, "check(svm_loss_vectorized)")],
    "mended-further-down": [
        change(VECTORIZED, lambda _: EXPERIMENT),
        at_the_end(cell(solved(), VECTORIZED)["source"]),
    ],
    "time-inside": [naive_starts_with("%time X @ W")],
    "shell-imported": [
        before(NAIVE, "from IPython import get_ipython"),
        naive_starts_with("%time 1"),
    ],
    "environment": [before(NAIVE, "%env ONE=1\nimport os"), margin_is("int(os.environ['ONE'])")],
    "writefile-in-a-folder": [
        before(
            NAIVE, "import os\nos.mkdir('own')", "%%writefile own/u.py\nONE = 1", "import own.u"
        ),
        margin_is("own.u.ONE"),
    ],
    "shell-folder": [before(NAIVE, "!mkdir -p out"), naive_starts_with("open('out/log', 'w')")],
    "change-of-folder": [
        before(NAIVE, "%mkdir src", "%%writefile src/u.py\nONE = 1", "%cd src\nimport u\n%cd .."),
        margin_is("u.ONE"),
    ],
    "autoreload": [
        before(NAIVE, "%autoreload 2", "%%writefile u.py\nONE = 0", "import u"),
        before(NAIVE, "%%writefile u.py\nONE = 1"),
        margin_is("u.ONE"),
    ],
    "temporary-folder": [naive_starts_with("import tempfile\ntempfile.gettempdir()")],
    "pylab": [before(NAIVE, "%pylab inline"), margin_is("ones(1)[0]")],
    "progress-bar": [naive_starts_with("from tqdm import tqdm\nlist(tqdm(range(2)))")],
    "displays": [naive_starts_with("from IPython.display import Markdown\ndisplay(Markdown('a'))")],
    "future-annotations": [
        before(NAIVE, "from __future__ import annotations"),
        change(NAIVE, lambda source: source.replace("(W, X,", "(W: Matrix, X,")),
    ],
    "dataclass": [
        before(NAIVE, "from dataclasses import dataclass\n@dataclass\nclass S:\n    d: int = 1"),
        margin_is("S().d"),
    ],
    "library-spoilt-later": [at_the_end("np.maximum = np.minimum")],
    "builtins-spoilt-later": [at_the_end("import builtins\nbuiltins.range = builtins.abs")],
}


ONE_FROM = {
    "last-result": ["3 - 2", "import math", "ONE = _"],
    "own-underscore": ["_ = 1", "5", "ONE = _"],
    "await": ["import asyncio\nONE = await asyncio.sleep(0, 1)"],
    "pasted": ["from hingelab import my_function\ndef f(): return 1\nONE = my_function('f')()"],
    "pickle": ["import pickle\nclass K:\n    n = 1\nONE = pickle.loads(pickle.dumps(K())).n"],
    "timed": ["t = %timeit -n 1 -o -r1 abs(1)", "ONE = int(t.best > 0)"],
    "file-deleted-again": [
        "import os\nnp.save('new.npy', 1)\nos.replace('new.npy', 'one.npy')",
        "ONE = np.load('one.npy')\nos.remove('one.npy')",
    ],
    "changed-by-a-demo": [
        "box, table = {}, np.ones(1)\ndef spoil(a): a *= 2",
        "%%demo\none = 1\nbox = None\ndel box",
        "%%demo\nspoil(table)\nbox['one'] = one\ntable_copy = ONE = 5",
        "ONE = box['one'] * table[0]",
    ],
    "thread": [
        "from threading import Thread\nbox = []\nt = Thread(target=lambda: box.append(1))",
        "t.start()\nt.join()\nONE = box[0]",
    ],
}


@pytest.mark.parametrize("way", ONE_FROM)
def test_what_a_kernel_offers_a_cell_is_there_in_the_grader_and_in_progress(
    confined, tmp_path, way
):
    notebook, main = (
        edited(before(NAIVE, *ONE_FROM[way]), margin_is("ONE")),
        sys.modules["__main__"],
    )
    assert graded(notebook, confined).score == scored_here(notebook, tmp_path).score == 20
    assert sys.modules["__main__"] is main


INITIAL = "def svm_initial_loss(num_classes, delta): return (num_classes - box[0]) * delta"
CHECKED_INSIDE = {
    "loop": [f"for box in [0], [1], [2]:\n  {INITIAL}\n  check(svm_initial_loss)"],
    "tidied-up": [
        f"box = [1]\n{INITIAL}",
        "try:\n  check(svm_initial_loss)\nexcept:\n  box.clear()\nfinally:\n  box[:] = [2]",
    ],
    "local": [
        f"def attempt(*box):\n  {INITIAL}\n  check(svm_initial_loss)",
        "attempt(1), attempt(2)",
    ],
    "decorator": ["box = [1]\ndef checked(f): check(f)", f"@checked\n{INITIAL}"],
    "alias": [
        "from hingelab import check as c",
        INITIAL,
        "box = [1]; c(svm_initial_loss); box = 0",
    ],
    "then-endless": [INITIAL, "if box := [1]:\n  check(svm_initial_loss)\n  while 1: box = [2]"],
}


@pytest.mark.parametrize("way", CHECKED_INSIDE)
def test_a_check_inside_a_block_counts_as_things_stood_at_that_check(
    confined, tmp_path, monkeypatch, way
):
    if way == "then-endless":
        monkeypatch.setattr(limits, "EXERCISE_SECONDS", 0.3)
    for right, points in ("box[0]", 20), ("9", 19):
        cells = [source.replace("- box[0]", f"- {right}") for source in CHECKED_INSIDE[way]]
        notebook = edited(at_the_end(*cells), notebook=solved(cells={"svm_initial_loss_code": ""}))
        assert graded(notebook, confined).score == scored_here(notebook, tmp_path).score == points


def test_folders_can_be_made_in_the_scratch_folder_alone_and_up_to_a_limit(confined, tmp_path):
    logs = "import os\nos.makedirs('logs/a', exist_ok=True)\nopen('logs/a/b', 'a').write('c')"
    assert graded(edited(naive_starts_with(logs)), confined).score == 20
    for making, error in [
        (f"os.mkdir('{tmp_path}/new')", "PermissionError"),
        ("os.mkdir('../new')", "PermissionError"),
        ("os.makedirs('a/' * 60)", "Too many links"),
    ]:
        result = graded(edited(naive_starts_with(f"import os\n{making}")), confined)
        assert (result.score, error in result.as_text()) == (16, True)
    assert not (tmp_path / "new").exists()


def test_the_time_limit_names_the_line(confined, monkeypatch):
    monkeypatch.setattr(limits, "EXERCISE_SECONDS", 0.3)
    monkeypatch.setattr("hingelab.sandbox.watchdog.LAST_WORDS", 30)
    result = graded(edited(naive_starts_with("while True: W = W + 0")), confined)
    assert result.score == 16
    assert re.search(r"time limit.*\s+In svm_loss_naive, at line \d+:\s+while", result.as_text())


def test_a_helper_file_gets_the_data_that_it_names(confined):
    beside = {"mine.py": b"ONE = int(open('one.txt').read())", "one.txt": b"1"}
    notebook = edited(before(NAIVE, "from mine import ONE"), margin_is("ONE"))
    assert graded(notebook, confined, beside).score == 20


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_what_passed_its_check_earns_its_points(confined, accident):
    result = graded(edited(*ACCIDENTS[accident]), confined)
    assert result.score == 20, result.as_text()


def test_the_cells_that_a_verdict_rests_on_end_at_its_check(confined):
    work = work_of(edited(at_the_end(EXPERIMENT)))
    _, cells = score_and_cells("a", work, SVM, KEYS, confined)
    assert {name: each[-1].id for name, each in cells.items()} == {
        "svm_loss_vectorized": "svm_loss_vectorized"
    }


def test_slow_experiments_on_a_needed_variable_cost_no_points(confined, monkeypatch):
    monkeypatch.setattr(limits, "EXERCISE_SECONDS", 0.3)
    slow = [f"for DELTA in ({n}, 1):\n    while True: pass" for n in range(9)]
    notebook = edited(before(NAIVE, "DELTA = 1", *slow), margin_is("DELTA"))
    assert graded(notebook, confined).score == 20


def test_data_beside_the_notebook_can_be_read_and_other_files_are_listed(confined):
    notebook = edited(margin_is("int(open('data/margin.txt').read())"))
    beside = {"data/margin.txt": b"1", "answers.pdf": b"%PDF"}
    assert graded(notebook, confined, beside).score == 20
    work = work_of(notebook, beside)
    assert ([file.name for file in work.files], list(work.helpers)) == (
        list(beside),
        ["data/margin.txt"],
    )


def test_a_held_notebooks_demonstration_does_not_take_a_helpers_name(confined):
    held = held_notebook("02_svm", "solved")
    helper = before("svm_example_loss_code", "def margin():\n    return 1")
    notebook = edited(helper, margin_is("margin()"), notebook=json.loads(held))
    assert graded(notebook, confined).score == 20


def test_each_differing_copy_is_a_candidate():
    files = {"02_svm.ipynb": solved(), "02_svm-Copy1.ipynb": edited(margin_is("2"))}
    files |= {"same.ipynb": solved(), "handout.ipynb": blank()}
    works = find_works(as_files({name: dumps(each) for name, each in files.items()}), SVM, [])
    assert [work.name for work in works] == ["02_svm.ipynb", "02_svm-Copy1.ipynb"]


def as_colab_script(notebook):
    parts = ['# -*- coding: utf-8 -*-\n"""02_svm.ipynb\n\nAutomatically generated by Colab.\n"""']
    notice = "# Commented out IPython magic to ensure Python compatibility."
    for each in notebook["cells"]:
        lines = each["source"].split("\n")
        if each["cell_type"] == "markdown":
            parts.append(f'"""{each["source"]}"""')
        elif any(line.startswith("%%") for line in lines):
            parts.append("\n".join([notice, *(f"# {line}" for line in lines)]))
        elif any(line.lstrip().startswith("%") for line in lines):
            lines = [f"# {line}" if line.lstrip().startswith("%") else line for line in lines]
            parts.append("\n".join([notice, *lines]))
        else:
            parts.append(each["source"])
    return "\n\n".join(parts) + "\n"


def test_colabs_download_as_a_script_is_graded_with_the_lines_of_the_file(confined):
    bundle = f'#@title hingelab\ndef _unpack(a): 1 / 0\n_unpack("{"A" * 2**21}")\ndel _unpack'
    notebook = edited(
        before("setup", bundle),
        before(VECTORIZED, 'note = """\nmine\n\n"""'),
        change(VECTORIZED, lambda source: f"# timed\n%%time\n{source}"),
        naive_starts_with("one = 0\n%time 1\n1 / one"),
        at_the_end(EXPERIMENT),
    )
    script = as_colab_script(notebook)
    work = find_work(as_files({"02_svm.py": script.replace("\n", " \r\n").encode()}), SVM, [])
    result = score("a", work, SVM, KEYS, confined)
    assert result.score == 16
    line = script.split("\n").index("    1 / one") + 1
    assert f"at line {line}:" in result.as_text()


def test_scoring_in_the_kernel_leaves_it_as_it_was(tmp_path, capsys):
    (tmp_path / "mine.py").write_text("ONE = 1")
    start = "import mine, os, sys\nsys.path.append('lib')\nos.environ['SCORED'] = 'yes'"
    draws = "import random\nONE = mine.ONE + 0 * np.random.rand() * random.random()"
    notebook = edited(before(NAIVE, start, draws, "open('made', 'w')\nprint(1)"), margin_is("ONE"))

    def state():
        generators = random.getstate(), np.random.get_state()[2]
        return Path.cwd(), [*sys.path], {**os.environ}, "mine" in sys.modules, generators

    earlier = state()
    assert scored_here(notebook, tmp_path).score == 20
    assert state() == earlier
    assert not (tmp_path / "made").exists()
    assert capsys.readouterr().out == ""


def test_a_borrowed_function_works_in_experiments_and_in_no_exercise(tmp_path):
    name, work = "svm_initial_loss", work_of(edited(at_the_end("svm_initial_loss = 0")))
    function, verdict = function_here(name, work, SVM, KEYS[name], tmp_path)
    assert (function(10, 2), verdict.status) == (18, "passed")
    assert "Copy the function" in live(lambda: function(10, 2))([]).error


def test_scoring_in_the_kernel_imports_nothing_that_a_browser_lacks():
    code = "import sys, hingelab.checks.submission\nprint('psutil' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_without_fork_a_sleep_is_stopped_even_if_no_process_is_said_to_sleep(monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    monkeypatch.setattr(limits, "EXERCISE_SECONDS", 0.5)
    monkeypatch.setattr(psutil.Process, "status", lambda _: "running")
    monkeypatch.setattr("hingelab.sandbox.watchdog.SEES_SLEEP", False)
    with launcher.launcher("none", SVM.setup) as spawning:
        result = graded(edited(naive_starts_with("import time; time.sleep(100)")), spawning)
    assert result.score == 16
    assert "time limit" in result.as_text()


@pytest.mark.parametrize("folder", sorted((ROOT / "assignments").iterdir()), ids=lambda p: p.name)
def test_every_assignments_reference_passes_across_the_wire(confined, folder):
    assignment = Assignment.read(folder / f"{folder.name}.ipynb")
    work = find_work(as_files({"a.ipynb": dumps(solved(folder.name))}), assignment, [])
    result = score("a", work, assignment, practice_keys(assignment), confined)
    assert result.all_passed, result.as_text()
