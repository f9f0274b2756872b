import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.grading.store import collect
from hingelab.errors import UserError
from support import lms_samples
from support.exports import canvas, fill, grades, standing, table


@pytest.mark.parametrize(
    ("pack", "gradebook", "column"),
    [
        (lms_samples.canvas_zip, lms_samples.canvas_gradebook, 6),
        (lms_samples.moodle_zip, lms_samples.moodle_gradebook, 4),
        (lms_samples.blackboard_zip, lms_samples.moodle_gradebook, 4),
        (lms_samples.brightspace_zip, lms_samples.brightspace_gradebook, 5),
    ],
)
def test_from_download_to_gradebook(tmp_path, pack, gradebook, column):
    [found] = collect(tmp_path, "02_svm", pack(tmp_path / "d.zip", {2: b""})).submissions
    data = gradebook(tmp_path / "g.csv", [1, 2, 3], maximum=8).read_bytes()
    rows = table(fill(data, [standing(origin=found.origin)]).data.decode())
    assert [row[column] for row in rows[-3:]] == ["", "6.00", ""]


@pytest.mark.parametrize(
    ("titles", "option", "chosen"),
    [
        (["Quiz (1)", "HW2: SVM (1234)"], None, 1),
        (["02 SVM (5)", "SVM quiz (6)"], None, 0),
        (["Quiz (1)", "The Multiclass Hinge Loss (2)"], None, 1),
        (["HW2: SVM (1)", "SVM quiz (2)", "HW3: SVM kernels (3)"], None, 0),
        (["SVM (1)", "SVM (2)"], "SVM (2)", 1),
        (["Week 2 (1)", "SVM (2)"], "week 2", 0),
    ],
)
def test_the_column_that_names_the_assignment(titles, option, chosen):
    row = table(fill(canvas(*titles), column=option).data.decode())[-1]
    assert row.index("7.50") == 3 + chosen


@pytest.mark.parametrize(
    ("titles", "option", "message"),
    [
        (["SVM lab (1)", "Extra SVM (2)"], None, "Several"),
        (["H2 (1)", "Quiz 3: SVM (2)"], None, "No column"),
        (["Week 2 (1)", "SVMlight (2)"], None, "No column"),
        (["Week 2 (1)"], "SVM Current Score", "No column"),
    ],
)
def test_doubt_about_the_column_lists_the_candidates(titles, option, message):
    with pytest.raises(UserError, match=message) as error:
        fill(canvas(*titles), column=option)
    assert str(error.value).splitlines()[1:] == [f'  --column "{title}"' for title in titles]


def test_ids_saved_as_decimals_and_moved_columns_still_match():
    assert b",7.50," in fill(canvas("SVM (1)").replace(b"1001", b"1001.0")).data
    moved = b"Maximum Grade,Identifier,Name,Grade\n10,Participant 7,A"
    assert fill(moved, [standing("7", "moodle")]).data == moved + b",7.50"


def test_plain_folders_match_on_login_or_number_and_never_twice(tmp_path):
    data = lms_samples.canvas_gradebook(tmp_path / "g.csv", [1, 2, 3]).read_bytes()
    standings = [standing(name, "") for name in ("S001", "U000002", "s003", "1003")]
    rows = table(fill(data, standings).data.decode())
    assert [row[6] for row in rows[3:]] == ["75.00", "75.00", ""]
    with pytest.raises(UserError, match="From Moodle, but the gradebook is Canvas's"):
        fill(data, [standing("1001", "moodle")])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04", "workbook"),
        (b"name,grade,note\ns1,,x\n", "not a gradebook"),
        (canvas("SVM (1)").decode().encode("utf-16"), "UTF-8"),
        (canvas("SVM (1)").replace(b"Points Possible", b""), "Points Possible"),
        (canvas("SVM (1)", maximum="0.00"), "Give the assignment its points"),
        (canvas("SVM (1)", maximum="1.000"), "two ways"),
        (b"Identifier,Grade,Maximum Grade\nP 1,,10\nP 2,,20\n", "same maximum"),
        (canvas("SVM (1)") + b'"B,1002', "Row 4"),
    ],
)
def test_a_file_that_cannot_be_filled_names_the_cause(data, message):
    with pytest.raises(UserError, match=message):
        fill(data)


@settings(derandomize=True, deadline=None)
@given(
    st.tuples(*[st.text('a é",;\r\n\t')] * 2),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_other_cells_survive_whatever_they_hold(texts, separator, quoting):
    def written(grade):
        output = io.StringIO()
        rows = [["Student", "ID", "Section", "SVM (1)", "Notes"]]
        rows.append(["Points Possible", "", "", "1,000.00", ""])
        rows.append(["Student 001", "1001", texts[0], grade, texts[1]])
        csv.writer(output, delimiter=separator, quoting=quoting).writerows(rows)
        return output.getvalue().encode()

    assert fill(written("")).data == written("750.00")


@pytest.mark.parametrize(
    ("in_download", "in_gradebook", "agrees"),
    [
        ("studentone", "One, Student", True),
        ("studenttwoone", "One Student Two", True),
        ("ostudentélève", "O'Student, Élève", True),
        ("छात्रएक", "छात्र, एक", True),
        ("Student Middle One", "Student One", True),
        ("Group A-Student One", "Student One", True),
        ("student002", "Student, 001", False),
        ("student010", "Student, 001", False),
        ("学生一", "学生二", False),
    ],
)
def test_a_row_takes_a_grade_only_if_id_and_name_agree(in_download, in_gradebook, agrees):
    data = canvas("SVM (1)") + f'"{in_gradebook}",1002,S,,0.00\n'.encode()
    filled = fill(data, [standing(), standing("1002", name=in_download)])
    assert grades(filled, 3, 2) == ["7.50", "7.50" if agrees else ""]
    assert any("has another name" in note for note in filled.notes) != agrees


def test_a_name_saved_in_a_windows_code_page_still_agrees():
    data = canvas("SVM (1)").replace(b"Student 001", "Élève Un".encode("cp1252"))
    assert b",7.50," in fill(data, [standing(name="unélève")]).data


def test_staff_can_name_the_rows_of_a_submission(tmp_path):
    data = lms_samples.canvas_gradebook(tmp_path / "g.csv", [1, 2, 3]).read_bytes()
    standings = [standing("pair", "", written={"why": 4}), standing("1002"), standing("1003")]
    filled = fill(data, standings, matches=[("pair", "s001"), ("pair", "U000002")])
    assert grades(filled, 6, 3) == ["80.00", "80.00", "75.00"]
    assert "Its row was given to other work with --match: 1 (1002)" in filled.notes
    for pair, message in [(("nobody", "s001"), "no submission"), (("pair", "s009"), "in 0 rows")]:
        with pytest.raises(UserError, match=message):
            fill(data, standings, matches=[pair])


def test_a_guessed_column_with_others_grades_is_never_written(tmp_path):
    blank = canvas("H2 (1)", "SVM (2)") + b"Student 002,1002,S,,,0.00\n"
    graded = blank.replace(b"1002,S,,", b"1002,S,,9.00")
    with pytest.raises(UserError, match=r"holds 1 grade\(s\) that hingelab did not export"):
        fill(graded, root=tmp_path)
    assert grades(fill(graded, root=tmp_path, column="SVM"), 4, 2) == ["7.50", "9.00"]
    uploaded = fill(blank, root=tmp_path).data.replace(b"7.50", b"7.5")
    again = fill(uploaded, [standing(written={"why": 4})], root=tmp_path)
    assert grades(again, 4, 2) == ["8.00", ""] and "was replaced: 1 (1001)" in again.notes[1]


def test_a_grade_that_staff_changed_in_the_lms_outlasts_the_next_export(tmp_path):
    placeholder = canvas("SVM (2)").replace(b"S,,", b"S,0,")
    for _ in range(2):
        uploaded = fill(placeholder, root=tmp_path, column="SVM").data
        assert b"7.50" in uploaded
    raised = uploaded.replace(b"7.50", b"9.00")
    for column in (None, "SVM"):
        again = fill(raised, root=tmp_path, column=column)
        assert again.data == raised and "changed in the LMS since" in again.notes[-1]
    with pytest.raises(UserError, match="did not export"):
        fill(raised, [standing(written={"why": 4})], root=tmp_path)


@pytest.mark.parametrize(
    "rival",
    [standing(name, "", name) for name in ("s001 (1)", "late-S001", "s001.v2", "team1")]
    + [standing("7001", "moodle")],
    ids=lambda rival: rival.student,
)
def test_a_row_waits_while_work_without_a_row_may_be_the_same_students(tmp_path, rival):
    groups = {1: "Team 1", 2: "Team 2"}
    data = lms_samples.moodle_gradebook(tmp_path / "g.csv", groups, groups=groups).read_bytes()
    rival = replace(rival, written={"why": 4})
    standings = [standing("5001", "moodle"), standing("5002", "moodle"), rival]
    assert grades(fill(data, standings), 5, 2) == ["", "75.00"]
    for student, grade in [("5001", "75.00"), (rival.student, "80.00")]:
        assert grades(fill(data, standings, matches=[(student, "s001")]), 5, 2) == [grade, "75.00"]
