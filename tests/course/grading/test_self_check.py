"""The grader refuses to run unless right work gets full marks."""

import pytest

from hingelab.course.grading import self_check
from hingelab.course.grading.grading_key import grading_keys
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.sandbox.launcher import launcher
from hingelab.sandbox.program import Program
from hingelab.sandbox.session import Session
from support.synthetic import cell


def refusal(course, right):
    done = course.run("hingelab", "grade", "02_svm", course.download({"a": right}), status=1)
    assert "Traceback" not in done.stderr
    assert not (course.root / "submitted").exists()
    return done.stderr


@pytest.mark.parametrize(
    "path, old, new",
    [
        ("source/02_svm/02_svm.ipynb", "2 * reg * W", "reg * W"),
        ("source/02_svm/exercises.py", "EXERCISES", "# a new input\nEXERCISES"),
        ("assignments/02_svm/exercises.py", "EXERCISES", "# by hand\nEXERCISES"),
    ],
)
def test_a_stale_build_is_refused_with_its_remedy(course, right, path, old, new):
    course.edit(path, old, new)
    assert "Run `hingelab build 02_svm`" in refusal(course, right)


def test_a_reference_that_fails_only_when_confined_stops_the_run(course, right, tmp_path):
    (tmp_path / "table.txt").write_text("1.9")
    with course.editing_source() as notebook:
        reference = cell(notebook, "car_room_to_fall_code")
        opening = f"    ### BEGIN SOLUTION\n    open({str(tmp_path / 'table.txt')!r}).close()\n"
        reference["source"] = "".join(reference["source"]).replace(
            "    ### BEGIN SOLUTION\n", opening
        )
    message = refusal(course, right)
    assert "do not get full marks" in message
    assert "car_room_to_fall" in message and "PermissionError" in message


def test_a_library_that_confined_code_cannot_import_stops_the_run(course, monkeypatch):
    ours = Course.at(course.root)
    assignment = ours.assignment("02_svm")
    keys = grading_keys(ours, assignment)
    with launcher("landlock", assignment.setup, assignment.code) as started:
        loaded = Program(
            [f"import sys\ndef f(): return {self_check.LIBRARY!r} in sys.modules"], ["f"]
        )
        with Session(started, loaded, {}) as session:
            assert session.function("f")([]).value is False
        self_check.prove_full_marks(ours, assignment, keys, started)
        monkeypatch.setattr(self_check, "LIBRARY", "out_of_reach")
        with pytest.raises(UserError, match=r"imports out_of_reach.*Linux's own disk"):
            self_check.prove_full_marks(ours, assignment, keys, started)
