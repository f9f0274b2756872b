"""Varied code is bounded, and leaves the kernel as it was."""

import gc
import random
import sys
import tracemalloc
from dataclasses import replace
from traceback import walk_stack

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.checks.verdicts import Verdict
from hingelab.tutor.locate import COULD_NOT_FOLLOW, locate
from hingelab.tutor.running import FILENAME
from hingelab.tutor.trace import trace
from support.drafts import SOFTMAX_LOOPS, SOFTMAX_TABLES, SVM_LOOPS, SVM_TABLES, changed

WRONG = changed(SVM_LOOPS, "correct + 1", "correct - 1")


def failed(name):
    return Verdict(name, "failed", 0, 1)


def test_the_kernel_is_left_as_it_was(notebook, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    effects = (
        "global calls",
        "calls += 1",
        "seen.append(np.random.rand() + random.random())",
        "table[0] += 1",
        "print(loss)",
        "time.sleep(1000)",
        "np.save('weights', W)",
        "open('log.txt', 'w').write('hello')",
        "Path('other.txt').write_text('hello')",
        "with open('third.txt', 'a') as log: log.write('hello')",
    )
    notebook.run("import random, time\nfrom pathlib import Path")
    notebook.run("calls, seen, table = 0, [], np.zeros(3)")
    notebook.run(
        changed(WRONG, "    return", "".join(f"    {e}\n" for e in effects) + "    return")
    )
    names = notebook.names
    before = random.getstate(), np.random.get_state()[1].tolist(), sys.gettrace(), set(names)
    key = notebook.keys["svm_loss_naive"]
    assert locate(names[key.name], key, failed(key.name)).places[0].line == 15
    assert (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        sys.gettrace(),
        set(names),
    ) == before
    assert (names["calls"], names["seen"], names["table"].any()) == (0, [], False)
    assert (list(tmp_path.iterdir()), capsys.readouterr().out) == ([], "")


def test_an_endless_loop_that_catches_everything(notebook):
    notebook.run("""
        def svm_example_loss(scores, label, delta):
            j, loss = 0, 0
            while j < len(scores):
                try:
                    loss += max(0, scores[j] - scores[label] + delta) * (j != label)
                except:
                    pass
            return loss
    """)
    key = notebook.keys["svm_example_loss"]
    places = locate(notebook.names[key.name], key, failed(key.name)).places
    assert any("still going" in place.text or "`j`" in place.text for place in places)


def test_memory_stays_small(notebook):
    """Edits put the list into itself, and large numbers where sizes belong."""
    code = """
        def cross_validate(evaluate, X, y, folds):
            big, count = 3e8, folds.max() + 1
            results = []
            for k in np.arange(count):
                held = folds == k
                results.append(np.cos(evaluate(X[~held], y[~held], X[held], y[held])))
            return np.array(results)
    """
    arguments = notebook.judged(code)
    tracemalloc.start()
    places = locate(*arguments).places
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert places[0].line == 6
    assert peak < 30e6


def test_a_function_without_source_gets_no_place(notebook):
    exec(WRONG, notebook.names)
    key = notebook.keys["svm_loss_naive"]
    assert locate(notebook.names[key.name], key, failed(key.name)) == failed(key.name)


def test_a_decorator_and_a_closure(notebook):
    notebook.run("""
        import functools
        def make(delta=2):
            @functools.wraps(len)
            def loss(scores, label, given):
                margins = np.maximum(0, scores - scores[label] + given * delta)
                return margins.sum() - given
            return loss
    """)
    key = notebook.keys["svm_example_loss"]
    assert locate(notebook.names["make"](), key, failed(key.name)).places[0].line == 5


def test_any_jumble_of_lines_gives_the_same_answer_twice_and_keeps_its_score(notebook):
    @settings(max_examples=8, deadline=None, derandomize=True, database=None)
    @given(st.sampled_from([SVM_LOOPS, SVM_TABLES, SOFTMAX_LOOPS, SOFTMAX_TABLES]), st.randoms())
    def check(code, rng):
        lines = code.split("\n")
        simple = [n for n, line in enumerate(lines) if "= " in line and line[-1] != ":"]
        simple = [n for n in simple if lines[n].count("(") == lines[n].count(")")]
        first, second = rng.choice(simple), rng.choice(simple)
        margin = lines[first][: -len(lines[first].lstrip())]
        lines[first] = margin + lines[second].lstrip()
        function, key, verdict = notebook.judged("\n".join(lines))
        located = locate(function, key, verdict)
        assert located == locate(function, key, verdict)
        assert replace(located, places=[], note="") == verdict
        assert not located.note.startswith(COULD_NOT_FOLLOW)
        assert all(1 <= place.line <= len(lines) for place in located.places)
        assert trace(function, key, verdict).steps

    check()


def test_garbage_of_the_notebooks_is_not_collected_in_the_middle_of_a_run(notebook):
    """Its `__del__` would run under the watch, and whatever the watch raised there is ignored."""
    code = """
    def svm_example_loss(scores, label, delta):
        return len([[] for _ in range(2000)])
    """
    judged, callers = notebook.judged(code), []

    def note_the_callers(_phase, _info):
        callers.extend(frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe()))

    gc.callbacks.append(note_the_callers)
    try:
        locate(*judged)
    finally:
        gc.callbacks.remove(note_the_callers)
    assert callers and FILENAME not in callers and gc.isenabled()
