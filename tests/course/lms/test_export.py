from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.grading import imports
from hingelab.course.grading.deadlines import Lateness, Policy
from hingelab.course.grading.export import export_csv, missing_totals, require_possible
from hingelab.course.grading.shelf import Shelf
from hingelab.course.grading.store import collect
from hingelab.course.layout import Course
from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.export import export
from hingelab.errors import UserError
from support import lms_samples
from support.exports import ASSIGNMENT, collected, fill, standing, table


def test_the_csv_has_a_column_for_each_exercise_and_no_false_zeros():
    standings = [
        standing("1", lateness=Lateness(0.1, "Late, by a day.")),
        standing("2", written={"why": None}),
        standing("3", status="unreadable", automatic={}, written={}),
    ]
    assert export_csv(standings, False).splitlines() == [
        "student,name,lms_id,status,a,b,why,late_percent,total,maximum,note",
        '1,Student 1,1,graded,8,4,3,10,13.5,20,"Late, by a day."',
        "2,Student 2,2,awaiting marking,8,4,,0,,20,",
        "3,Student 3,3,unreadable,,,,0,,20,",
    ]
    assert export_csv(standings, True).splitlines()[2] == "2,Student 2,2,graded,8,4,0,12,16,"
    assert missing_totals(standings[:1], False) == []
    assert missing_totals([*standings, standing("4", status="not graded")], False) == [
        "This export is partial: 3 of 4 students have no total.",
        "No total, awaiting marking: 1 (2)",
        "No total, unreadable: 1 (3)",
        "No total, not graded: 1 (4)",
    ]


def test_only_extra_credit_passes_the_maximum():
    above = standing(written={"why": 10})
    for impossible in (
        above,
        replace(above, extra_credit={"why": 1}),
        standing(written={"why": -13}),
    ):
        with pytest.raises(UserError, match="of 20 points"):
            require_possible([impossible], False)
    assert b",22,20," in fill(None, [replace(above, extra_credit={"why": 2})]).data


@settings(derandomize=True, deadline=None)
@given(st.text('=+-@ \t\r\n",;a'))
def test_students_text_is_never_a_formula(text):
    _, row = table(export_csv([standing(text, origin=Origin(text))], False))
    assert row[0].replace("'", "") == text
    assert not any(part.lstrip().startswith(tuple("=+-@")) for part in ";".join(row).split(";"))


def test_an_extension_that_may_be_a_late_students_stops_the_export(tmp_path):
    data = lms_samples.canvas_gradebook(tmp_path / "g.csv", [1, 2, 3]).read_bytes()
    standings = [standing(student="student001_1001", lateness=Lateness(0.5)), standing("1002")]
    for gradebook in (data, None):
        for name in ("s001", "student 001", "s0001"):
            with pytest.raises(UserError, match=f"extension for {name} .*student001_1001"):
                fill(gradebook, standings, extended=[name])
    assert "s003, who has no submission" in fill(data, standings, extended=["s003"]).notes[-2]
    assert fill(None, standings[1:], extended=["s001"]).data  # nobody loses anything
    (tmp_path / "submitted/student003_1003/01_scores").mkdir(parents=True)
    assert fill(None, standings, root=tmp_path, extended=["1003"]).data


def test_a_penalty_that_the_download_cannot_support_is_reported(tmp_path):
    late = standing(origin=Origin("a", "canvas", "1", marked_late=True))
    standings = [late, standing("1002"), standing("5003", "moodle")]
    _, [note] = export(Course(tmp_path), ASSIGNMENT, standings, Policy(percent_per_day=10))
    assert note == "No penalty by the day, since the download tells no time: 2 (1001, 5003)"


def test_an_interrupted_import_stops_the_export(tmp_path):
    imports.begin(Shelf(tmp_path, "02_svm"), "d.zip", {"a_1": True})
    with pytest.raises(UserError, match=r"d\.zip was interrupted"):
        fill(None, root=tmp_path)
    assert fill(None, collected(tmp_path, {"a_1_9_x.ipynb": b""}), root=tmp_path).data


def test_a_time_that_is_not_understood_stops_the_export():
    with pytest.raises(UserError, match=r"(?s)1001: Not understood.*timestamp\.txt"):
        fill(None, [standing(lateness=Lateness(doubt="Not understood"))])


def test_a_due_date_that_makes_most_of_the_class_weeks_late_stops_the_export():
    def late(*days):
        return [standing(str(n), lateness=Lateness(0.5, days=day)) for n, day in enumerate(days)]

    with pytest.raises(UserError, match="due date seems to be wrong"):
        fill(None, late(365, 31, 1))
    assert fill(None, late(365, 2, 1)).notes == ["Lost points for lateness: 3 (0, 1, 2)"]


@pytest.mark.parametrize("name", ["s1/02_svm.ipynb", "s1.ipynb", "s1/02-svm/02_svm.ipynb"])
def test_a_notebook_that_staff_misplaced_stops_the_export(tmp_path, name):
    standings = collected(tmp_path, {"s1/a.ipynb": b""})
    (tmp_path / "submitted" / name).parent.mkdir(exist_ok=True)
    (tmp_path / "submitted" / name).write_bytes(b"mended")
    assert name in collect(tmp_path, "02_svm", None).unplaced[0]
    with pytest.raises(UserError, match=f"submitted/{name}: not graded there"):
        fill(None, standings, root=tmp_path)
