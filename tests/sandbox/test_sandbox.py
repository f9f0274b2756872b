"""The loader and the wire under arbitrary input, and confinement failing closed."""

import io
import os
import random
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from hingelab.checks.judge import judge
from hingelab.errors import GraderError, UserError
from hingelab.notebooks.cells import read_cells
from hingelab.sandbox import limits, wire
from hingelab.sandbox.escape_trial import prove_confinement
from hingelab.sandbox.launcher import launcher
from hingelab.sandbox.loader import Loaded
from hingelab.sandbox.plan import Extent
from hingelab.sandbox.program import Program
from hingelab.sandbox.session import Session
from support.grading_one import KEYS, graded, seeded
from support.hard_cases import NAIVE, before, change, code_cell
from support.synthetic import dumps, solved


@pytest.mark.parametrize("seed", range(15))
def test_rearranging_right_work_never_changes_its_score(confined, seed):
    rng, notebook = random.Random(seed), solved()
    change(NAIVE, lambda source: source.replace("+ 1", "+ DELTA"))(notebook)
    before(NAIVE, "import math", "HALF = math.sqrt(0.25)", "DELTA = 2 * HALF")(notebook)
    cells = notebook["cells"]
    cells += [dict(each) for each in rng.sample(cells, 20)]
    if rng.random() < 0.7:
        rng.shuffle(cells)
    notebook["cells"] = []
    for each in cells:
        if rng.random() < 0.5:
            each = {"cell_type": each["cell_type"], "source": each["source"]}
        lines = each["source"].split("\n")
        if each["cell_type"] == "code" and len(lines) > 1 and rng.random() < 0.3:
            cut = rng.randrange(1, len(lines))
            notebook["cells"] += [each | {"source": "\n".join(lines[:cut])}]
            each = code_cell("\n".join(lines[cut:]))
        notebook["cells"].append(each)
    result = graded(notebook, confined)
    assert result.score == 20, result.as_text()


def test_a_syntax_error_costs_its_own_exercise_and_is_shown(confined):
    notebook = solved()
    change(NAIVE, lambda source: source.replace("range(N):", "range(N)"))(notebook)
    result = graded(notebook, confined)
    (failed,) = [verdict for verdict in result.exercises if verdict.status != "passed"]
    assert (failed.name, failed.status) == ("svm_loss_naive", "failed")
    assert "SyntaxError" in failed.message
    assert "for i in range(N)" in failed.message


def test_a_failed_import_that_is_used_is_named(confined):
    cells = ["import no_such_module", "def f():\n    return no_such_module.g()"]
    with Session(confined, Program(cells, ["f"]), {}) as session:
        assert "No module named 'no_such_module'" in session.function("f")([]).error


def test_demonstrations_run_only_when_an_exercise_needs_them(confined):
    course = ["slow = True", "delta = [2]", "delta.append(3)"]
    program = Program(
        [*course, "def f():\n    return delta, 'slow' in globals()"], ["f"], course_cells=course
    )
    with Session(confined, program, {}) as session:
        assert session.function("f")([]).value == ([2, 3], False)


def test_many_endless_scratch_cells_cost_a_bounded_time(confined, monkeypatch):
    monkeypatch.setattr(limits, "SCRATCH_SECONDS", 0.1)
    cells = [f"while {n + 1}: pass" for n in range(500)] + ["def f():\n    return 1"]
    with Session(confined, Program(cells, ["f"]), {}) as session:
        assert session.function("f")([]).value == 1
        assert len(session.stopped_statements) == 3


def test_a_child_that_somebody_kills_is_not_the_students_fault(confined):
    program = Program(["import os\ndef f():\n    return os.getpid()"], ["f"])
    with Session(confined, program, {}) as session:
        call = session.function("f")
        first = call([]).value
        os.kill(first, 9)
        assert call([]).value not in (None, first)


def test_the_wall_clock_backstop_is_our_error_and_not_a_zero(confined, monkeypatch):
    monkeypatch.setattr(limits, "WALL_SECONDS", 0.2)
    program = Program(["def f():\n    while True: pass"], ["f"])
    with Session(confined, program, {}) as session, pytest.raises(GraderError):
        session.function("f")([])


def test_the_proof_refuses_a_sandbox_that_does_not_confine(tmp_path):
    with launcher("none") as started, pytest.raises(UserError, match="--unconfined"):
        prove_confinement(started, [tmp_path])


def test_the_proof_refuses_a_course_among_the_libraries(confined):
    with pytest.raises(UserError, match="it could read"):
        prove_confinement(confined, [Path(np.__file__)])


def test_without_landlock_grading_refuses_and_unconfined_is_recorded(course, right):
    without_landlock = (
        "import errno, os, sys, pyseccomp as s\n"
        "f = s.SyscallFilter(s.ALLOW); f.add_rule(s.ERRNO(errno.ENOSYS), 444); f.load()\n"
        "os.execvp('hingelab', ['hingelab', *sys.argv[1:]])"
    )
    command = [sys.executable, "-c", without_landlock, "grade", "02_svm"]
    command.append(course.download({"a": right}))
    assert "cannot be confined" in course.run(*command, status=1).stderr
    assert course.sql("SELECT * FROM grade") == []
    assert "20 / 20" in course.run(*command, "--unconfined").stdout
    assert '"confined": false' in course.sql("SELECT record FROM hingelab_record")[0][0]
    assert "unconfined" in (course.root / "reports" / "02_svm.html").read_text()


numbers = arrays.arrays(
    st.sampled_from(["f8", "f4", "f2", "i8", "?"]), arrays.array_shapes(min_dims=0, min_side=0)
)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-9, 2**63)
    | st.floats()
    | st.text(max_size=5)
    | numbers,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=6,
)


@seeded(100)
@given(numbers)
def test_arrays_cross_the_wire_exactly(array):
    np.testing.assert_array_equal(wire.unpack(wire.pack(wire.plain(array))), array, strict=True)


@seeded(300)
@given(values, st.lists(st.tuples(st.integers(0, 99), st.integers(0, 255)), max_size=3))
def test_damaged_bytes_give_plain_data_or_a_wire_error(value, damage):
    data = bytearray(wire.pack(value))
    for position, byte in damage:
        data[position % len(data)] = byte
    stream = io.BytesIO(len(data).to_bytes(4, "big") + data)
    with suppress(wire.WireError):
        assert not callable(wire.Wire(stream, stream, limits.RESULT).receive())


def framed(message):
    data = wire.pack(message)
    return len(data).to_bytes(4, "big") + data


forgeries = st.one_of(
    st.binary(min_size=1, max_size=40),
    values.map(framed),
    st.tuples(
        st.just("callback"), st.integers(0, 1), st.lists(values, max_size=2), st.just({})
    ).map(lambda fields: framed(list(fields))),
    st.tuples(
        st.just("returned"),
        values | st.lists(values, min_size=2, max_size=2),
        st.lists(values, max_size=4),
        st.just(""),
        st.just(False),
        st.integers(-2, 99),
        *map(st.just, ("", "", "", "", "", 0, "")),
    ).map(lambda fields: framed(list(fields))),
)
FORGER = """
import contextlib, os
def {name}(*arguments):
    for descriptor in range(3, 9):
        with contextlib.suppress(OSError):
            os.write(descriptor, {data!r})
"""


def test_no_bytes_on_the_wire_crash_hang_or_fool_the_grader(confined, monkeypatch):
    monkeypatch.setattr(limits, "EXERCISE_SECONDS", 0.1)

    @seeded(40)
    @given(forgeries, st.sampled_from(["numerical_gradient", "svm_loss_vectorized"]))
    def forge(data, name):
        program = Program([FORGER.format(name=name, data=data)], [name])
        with Session(confined, program, {}) as session:
            assert judge(KEYS[name], session.function(name), 1).score == 0

    forge()


documents = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["source", "metadata", "nbgrader", "grade_id", "id", "cell_type"]),
            inner,
        )
    ),
    max_leaves=8,
)


@seeded(150)
@given(st.lists(documents, max_size=3))
def test_any_json_in_place_of_cells_reads_as_text(cells):
    for cell in read_cells(dumps({"cells": cells})):
        assert {type(cell.source), type(cell.kind), type(cell.id)} == {str}


def test_the_magics_that_define_names_work(confined):
    cells = [
        "%%writefile mine.py\nA = 1",
        "%run mine.py",
        "%time B = 2",
        "%%capture\nC = 3",
        "def f():\n    return A, B, C",
    ]
    with Session(confined, Program(cells, ["f"]), {}) as session:
        assert session.function("f")([]).value == (1, 2, 3)


def test_libraries_that_the_sandbox_cannot_read_are_named_with_the_remedy(
    confined, tmp_path, monkeypatch
):
    """Landlock refuses a library outside its rules just as it does one on a shared folder."""
    (tmp_path / "numpy.py").touch()
    monkeypatch.setattr(np, "__file__", str(tmp_path / "numpy.py"))
    with pytest.raises(UserError, match=r"cannot read .*numpy\.py.*/mnt/c.*venv"):
        prove_confinement(confined, [])


FRAGMENTS = [
    *("\n", "\n    ", "\t", "\\\n", "\0", "\f", "\r", "%", "%%", "!", "?", "%time ", "%%time", "@"),
    *("(", ")", '"""', "'", ":", ";", ",", " = ", "x", "def g()", "if x", "del ", "return ", "*"),
    *("check(f)", "import ", "global x", "await ", ">>> ", "λ", "from __future__ import x"),
]


@seeded(300)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join), max_size=3))
@example(["if x: pass\n" + "elif x: y = 1\n" * 900, "x = " + "1 + " * 5_000 + "1"])
def test_no_scratch_cell_keeps_a_function_from_loading(scratch):
    loaded = Loaded(Program([*scratch, "def f():\n    return 1", "check(f)", *scratch], ["f"]))
    loaded.plan.earlier_stops(Extent.SCRATCH_TOO)
    loaded.run()
    assert loaded.function("f")([]).value == 1
