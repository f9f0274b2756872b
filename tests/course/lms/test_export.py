import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.grading.deadlines import Lateness
from hingelab.course.grading.export import Standing, export_csv, feedback_name
from hingelab.course.grading.store import collect
from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.gradebook import fill_gradebook
from hingelab.errors import UserError
from support import lms_samples


def standing(lms_id="1001", lms="canvas", **changes):
    """15 of 20 points, of which 12 of 16 are automatic."""
    origin = Origin("Student", lms, lms_id)
    usual = Standing(lms_id, origin, "graded", {"a": 8, "b": 4}, {"why": 3}, 16, 4, Lateness())
    return replace(usual, **changes)


def fill(data, standings=None, **options):
    title = "2. The multiclass hinge loss"
    return fill_gradebook(data, "02_svm", title, standings or [standing()], **options)


def table(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def canvas(*titles, maximum="10.00"):
    header, points = ",".join(titles), f",{maximum}" * len(titles)
    return (
        f"Student,ID,Section,{header},SVM Current Score\nPoints Possible,,{points},(nur Lesen)\n"
        f"A,1001,S{',' * len(titles)},0.00\n"
    ).encode()


def test_the_csv_has_a_column_for_each_exercise_and_no_false_zeros():
    standings = [
        standing("1", lateness=Lateness(0.1, "Late, by a day.")),
        standing("2", written={"why": None}),
        standing("3", status="unreadable", automatic={}, written={}),
    ]
    assert export_csv(standings, False).splitlines() == [
        "student,name,lms_id,status,a,b,why,late_percent,total,maximum,note",
        '1,Student,1,graded,8,4,3,10,13.5,20,"Late, by a day."',
        "2,Student,2,awaiting marking,8,4,,0,,20,",
        "3,Student,3,unreadable,,,,0,,20,",
    ]
    assert export_csv(standings, True).splitlines()[2] == "2,Student,2,graded,8,4,0,12,16,"


@settings(derandomize=True, deadline=None)
@given(st.text('=+-@ \t\r\n",;a'))
def test_students_text_is_never_a_formula(text):
    _, row = table(export_csv([standing(text, origin=Origin(text))], False))
    assert row[0].replace("'", "") == text
    assert not any(part.lstrip().startswith(tuple("=+-@")) for part in ";".join(row).split(";"))


def test_canvas_gets_only_finished_grades_and_everyone_is_counted(tmp_path):
    data = lms_samples.canvas_gradebook(tmp_path / "g.csv", range(1, 6), excused=[2]).read_bytes()
    standings = [
        standing("1001", lateness=Lateness(0.1, "")),
        standing("1002"),
        standing("1003", status="unreadable"),
        standing("1004", written={"why": None}),
        standing("9999"),
    ]
    filled = fill(data, standings)
    assert filled.data == data.replace(b"7.50,,", b"7.50,67.50,", 1)
    assert filled.notes == [
        "Filled 1 of 5 rows of 'HW2: SVM (1234)', with the total points scaled to 100.",
        "Matched no row: 1 (9999)",
        "Left as it was, excused or not assigned: 1 (1002)",
        "Left as it was, unreadable: 1 (1003)",
        "Left as it was, awaiting marking (or use --automatic-only): 1 (1004)",
        "Left as it was, no submission: 1 (1005)",
    ]
    rows = table(fill(data, standings, automatic_only=True).data.decode())
    assert [row[6] for row in rows[3:]] == ["67.50", "EX", "", "75.00", ""]


@pytest.mark.parametrize(
    ("pack", "gradebook", "column"),
    [
        (lms_samples.canvas_zip, lms_samples.canvas_gradebook, 6),
        (lms_samples.moodle_zip, lms_samples.moodle_gradebook, 4),
        (lms_samples.blackboard_zip, lms_samples.moodle_gradebook, 4),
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
        (["HW2: SVM (1)", "SVM quiz (2)"], None, "Several"),
        (["Week 2 (1)", "SVMlight (2)"], None, "No column"),
        (["Week 2 (1)"], "SVM Current Score", "No column"),
    ],
)
def test_doubt_about_the_column_lists_the_candidates(titles, option, message):
    with pytest.raises(UserError, match=message) as error:
        fill(canvas(*titles), column=option)
    assert str(error.value).splitlines()[1:] == [f'  --column "{title}"' for title in titles]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize(("separator", "grade"), [(";", "7,50"), (",", '"7,50"')])
def test_a_translated_worksheet_keeps_every_other_byte(encoding, separator, grade):
    text = (
        'ID|"Vollständiger Name"|Status|Bewerter|Bewertung|Bestwertung|Änderbar|Feedback\r\n'
        'Teilnehmer/in7|"A ""B"""|Abgegeben||{}|"10,00"|Ja|"gut;\nja, gut"\r\n'
        'Teilnehmer/in8|C|Offen||"10,00"|"10,00"|Ja|'
    ).replace("|", separator)
    filled = fill(text.format("").encode(encoding), [standing("7", "moodle")])
    assert filled.data == text.format(grade).encode(encoding)


def test_ids_saved_as_decimals_and_moved_columns_still_match():
    assert b",7.50," in fill(canvas("SVM (1)").replace(b"1001", b"1001.0")).data
    moved = b"Maximum Grade,Identifier,Name,Grade\n10,Participant 7,A"
    assert fill(moved, [standing("7", "moodle")]).data == moved + b",7.50"


def test_extra_credit_is_cut_only_where_moodle_would_skip_it(tmp_path):
    data = lms_samples.moodle_gradebook(tmp_path / "g.csv", [1]).read_bytes()
    filled = fill(data, [standing("5001", "moodle", written={"why": 10})])
    assert b",100.00,100.00," in filled.data and "Cut to the maximum" in filled.notes[1]
    assert b",11.00," in fill(canvas("SVM (1)"), [standing(written={"why": 10})]).data


def test_plain_folders_match_on_login_or_number_and_never_twice(tmp_path):
    data = lms_samples.canvas_gradebook(tmp_path / "g.csv", [1, 2, 3]).read_bytes()
    standings = [standing(name, "") for name in ("S001", "U000002", "s003", "1003")]
    rows = table(fill(data, standings).data.decode())
    assert [row[6] for row in rows[3:]] == ["75.00", "75.00", ""]
    assert fill(data, [standing("1001", "moodle")]).data == data


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "neither"),
        (b"name,grade,note\ns1,,x\n", "neither"),
        (canvas("SVM (1)").decode().encode("utf-16"), "UTF-8"),
        (canvas("SVM (1)").replace(b"Points Possible", b""), "Points Possible"),
        (canvas("SVM (1)", maximum="0.00"), "Give the assignment its points"),
        (canvas("SVM (1)", maximum="1.000"), "two ways"),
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
        rows = [["Student", "ID", "SVM (1)", "Notes"], ["Points Possible", "", "1,000.00", ""]]
        rows.append([texts[0], "1001", grade, texts[1]])
        csv.writer(output, delimiter=separator, quoting=quoting).writerows(rows)
        return output.getvalue().encode()

    assert fill(written("")).data == written("750.00")


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        (Origin("a_2_b", "canvas", "11", attempt=90), "a2b_11_90_feedback.html"),
        (Origin("2030", "canvas", "11", attempt=90), "student2030_11_90_feedback.html"),
        (Origin("anon_aB3xY", "canvas", "anon_aB3xY", attempt=90), "anon_aB3xY_90_feedback.html"),
        (Origin("A B_", "moodle", "7"), "A B_7_assignsubmission_file_feedback.html"),
        (Origin("A", "blackboard", "s"), "s.html"),
    ],
)
def test_feedback_is_named_as_the_lms_parses_it(origin, name):
    assert feedback_name("s", origin) == name
