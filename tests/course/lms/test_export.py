import csv
import io
import tempfile
from collections import namedtuple
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.grading import imports
from hingelab.course.grading.deadlines import Lateness, Policy
from hingelab.course.grading.export import Standing, export_csv, missing_totals, require_possible
from hingelab.course.grading.shelf import Shelf
from hingelab.course.grading.store import collect
from hingelab.course.layout import Course
from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.export import Target, export
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from support import lms_samples

Filled = namedtuple("Filled", "data notes")
ASSIGNMENT = Assignment("02_svm", [Cell("markdown", "# 2. The multiclass hinge loss")], Path())


def standing(lms_id="1001", lms="canvas", name=None, **changes):
    """15 of 20 points, of which 12 of 16 are automatic."""
    origin = Origin(name or f"Student {lms_id[-3:]}", lms, lms_id)
    usual = Standing(lms_id, origin, "graded", {"a": 8, "b": 4}, {"why": 3}, 16, 4, Lateness())
    return replace(usual, **changes)


def fill(data, standings=None, automatic_only=False, root=None, extended=(), **options):
    policy = Policy(extensions=dict.fromkeys(extended, datetime(2030, 1, 1, tzinfo=timezone.utc)))
    target = None if data is None else Target(data, **options)
    with tempfile.TemporaryDirectory() as folder:
        course, standings = Course(root or Path(folder)), standings or [standing()]
        return Filled(*export(course, ASSIGNMENT, standings, policy, target, automatic_only))


def grades(filled, column, rows, separator=",", encoding="utf-8"):
    return [row[column] for row in table(filled.data.decode(encoding), separator)[-rows:]]


def collected(root, files):
    """Each submission's standing. It has as many points for `a` as its first file has bytes."""
    download = lms_samples.write_zip(root / "d.zip", files)
    return [
        standing(
            student=each.student,
            origin=each.origin,
            automatic={"a": next(each.folder.iterdir()).stat().st_size},
            written={},
        )
        for each in collect(root, "02_svm", download).submissions
    ]


def table(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def canvas(*titles, maximum="10.00"):
    header, points = ",".join(titles), f",{maximum}" * len(titles)
    return (
        f"Student,ID,Section,{header},SVM Current Score\nPoints Possible,,{points},(nur Lesen)\n"
        f"Student 001,1001,S{',' * len(titles)},0.00\n"
    ).encode()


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
        "This export is partial: some submissions have no grade in it.",
        "Left as it was, excused or not assigned: 1 (1002)",
        "Left as it was, unreadable: 1 (1003)",
        "Left as it was, awaiting marking (or use --automatic-only): 1 (1004)",
        "Left as it was, no submission: 1 (1005)",
        "Matched no row: 1 (9999)",
        "Name a student's row with --match STUDENT=LOGIN.",
    ]
    rows = table(fill(data, standings, automatic_only=True).data.decode())
    assert [row[6] for row in rows[3:]] == ["67.50", "EX", "", "75.00", ""]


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize(("separator", "grade"), [(";", "7,50"), (",", '"7,50"')])
def test_a_translated_worksheet_keeps_every_other_byte(encoding, separator, grade):
    text = (
        'ID|"Vollständiger Name"|Status|Bewerter|Bewertung|Bestwertung|Änderbar|Feedback\r\n'
        'Teilnehmer/in7|"A ""B"""|Abgegeben||{}|"10,00"|Ja|"gut;\nja, gut"\r\n'
        'Teilnehmer/in8|C|Offen||"10,00"|"10,00"|Ja|'
    ).replace("|", separator)
    filled = fill(text.format("").encode(encoding), [standing("7", "moodle", "A B")])
    assert filled.data == text.format(grade).encode(encoding)


def test_ids_saved_as_decimals_and_moved_columns_still_match():
    assert b",7.50," in fill(canvas("SVM (1)").replace(b"1001", b"1001.0")).data
    moved = b"Maximum Grade,Identifier,Name,Grade\n10,Participant 7,A"
    assert fill(moved, [standing("7", "moodle")]).data == moved + b",7.50"


def test_extra_credit_is_cut_only_where_moodle_would_skip_it(tmp_path):
    data = lms_samples.moodle_gradebook(tmp_path / "g.csv", [1]).read_bytes()
    extra = {"written": {"why": 10}, "extra_credit": {"why": 6}}
    filled = fill(data, [standing("5001", "moodle", **extra)])
    assert b",100.00,100.00," in filled.data and "Cut to the maximum" in filled.notes[1]
    assert b",11.00," in fill(canvas("SVM (1)"), [standing(**extra)]).data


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


@pytest.mark.parametrize("language", ["English", "German"])
def test_moodle_group_work_reaches_each_member_and_no_stranger(tmp_path, language):
    groups = {1: "Group B", 2: "Group A", 3: "Group A", 4: "R&D_1", 5: "Group C", 6: "Group A"}
    data = lms_samples.moodle_gradebook(tmp_path / "g.csv", groups, 20, groups).read_bytes()
    if language == "German":
        header = "ID,Name,E-Mail,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Abgabe,Wann,Feedback"
        data = header.encode() + data[data.index(b"\n") :].replace(
            b"Participant ", b"Teilnehmer/in"
        )
    work = {"Group A_5001": 7, "Group B_5002": 9, "Ramp;D 1_8": 11, "Group D_5005": 13}
    files = {f"{who}_assignsubmission_file/a.ipynb": b"x" * size for who, size in work.items()}
    filled = fill(data, collected(tmp_path, files))
    assert grades(filled, 5, 6) == ["9.00", "7.00", "7.00", "11.00", "", "7.00"]


def test_moodle_groups_with_the_same_letters_stay_apart(tmp_path):
    groups = {1: "Lab 1.1", 2: "Lab 11"}
    data = lms_samples.moodle_gradebook(tmp_path / "g.csv", groups, 20, groups).read_bytes()
    assert grades(fill(data, [standing("7", "moodle", "Lab 11")]), 5, 2) == ["", "15.00"]


def test_moodles_blind_marking_has_no_names_to_compare(tmp_path):
    named = lms_samples.moodle_gradebook(tmp_path / "g.csv", [1]).read_bytes()
    blind = b"Identifier,Status,Grade,Maximum Grade\nParticipant 5001,Submitted,,100.00\n"
    for data in (blind, named):
        assert b",75.00,100.00" in fill(data, [standing("5001", "moodle", "Participant")]).data


def test_canvas_group_work_reaches_each_member_given_the_group_set(tmp_path):
    groups = {1: "team_1", 2: "team_1", 3: "Team 2", 4: "Team 2", 5: "", 6: "Team 3", 9: "Team 3"}
    data = lms_samples.canvas_gradebook(tmp_path / "g.csv", range(1, 7), maximum=20).read_bytes()
    roster = lms_samples.canvas_groups(tmp_path / "groups.csv", groups).read_bytes()
    first = {"team_1_1001_90001": 7, "team2_1003_90002": 1, "team3_1009_90003": 5}
    collected(tmp_path, {f"{who}_02_svm.ipynb": b"x" * size for who, size in first.items()})
    with pytest.raises(UserError, match="--groups"):
        fill(data, collected(tmp_path, {"team_1_1001_90001_02_svm.ipynb": b"x" * 7}))
    # Team 2 uploads again, and Canvas names it after the other member.
    collected(tmp_path, {"team2_1004_90009_a.ipynb": b"x" * 9, "student005_1005_90008_a.py": b"xx"})
    everyone = [
        standing(student=each.student, origin=each.origin, written={}, automatic={"a": size})
        for each in collect(tmp_path, "02_svm", None).submissions
        for size in [next(each.folder.iterdir()).stat().st_size]
    ]
    filled = fill(data, everyone, groups=roster)
    assert grades(filled, 6, 6) == ["7.00", "7.00", "9.00", "9.00", "2.00", "5.00"]
    assert len(filled.notes) == 1
    other_set = lms_samples.canvas_groups(tmp_path / "other.csv", groups | {1: "Team 2"})
    with pytest.raises(UserError, match="has Student, 001 in team_1, but the group file"):
        fill(data, everyone, groups=other_set.read_bytes())
    for bad, message in [(data, "group_name"), (roster + b",1001,,,,Team 2,,\n", "team_1 and")]:
        with pytest.raises(UserError, match=message):
            fill(data, everyone, groups=bad)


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
    "header", ["Identifier,Full name,Status,Grade,Scale", "ID,Name,Status,Bewertung,Skala"]
)
@pytest.mark.parametrize("scale", ["Poor\nFair\nGood", "1\n2\n3"])
def test_a_moodle_scale_is_named(header, scale):
    data = f'{header}\nParticipant 5001,Student 001,Submitted,,"{scale}"\n'.encode()
    with pytest.raises(UserError, match=f"scale .{', '.join(scale.split())}."):
        fill(data, [standing("5001", "moodle")])


def test_a_locked_moodle_row_is_left_and_a_spreadsheets_maximum_is_read(tmp_path):
    data = lms_samples.moodle_gradebook(tmp_path / "g.csv", [1, 2]).read_bytes()
    data = data.replace(b"100.00", b"2.400E+01").replace(b"Yes", b"No", 1)
    filled = fill(data, [standing("5001", "moodle"), standing("5002", "moodle")])
    assert grades(filled, 4, 2) == ["", "18.00"]
    assert "Left as it was, its grade cannot be changed in the LMS: 1 (5001)" in filled.notes


def test_blackboards_own_file_goes_back_as_it_came(tmp_path):
    download = lms_samples.blackboard_zip(tmp_path / "d.zip", {2: b""})
    [found] = collect(tmp_path, "02_svm", download).submissions
    data = lms_samples.blackboard_gradebook(tmp_path / "g.xls", [2, 3], 8).read_bytes()
    expected = data.decode("utf-16").replace("Needs Grading", "6.00", 1).encode("utf-16")
    assert fill(data, [standing(origin=found.origin)]).data == expected
    resaved = data.decode("utf-16").replace('"', "").replace("Username", "Benutzername").encode()
    assert b"\t6.00" in fill(resaved, [standing(origin=found.origin)]).data
    for old, new, message in [
        ("8 Score", "8 Letter", "primary display"),
        ('"002"', '"Other"', "another name"),
    ]:
        changed = data.decode("utf-16").replace(old, new).encode("utf-16")
        with pytest.raises(UserError, match=message):
            fill(changed, [standing(origin=found.origin)])
    with pytest.raises(UserError, match="No column"):
        fill(data, [standing(origin=found.origin)], column="Total")


def test_brightspace_asks_for_what_identifies_a_row(tmp_path):
    data = lms_samples.brightspace_gradebook(tmp_path / "g.csv", [1, 2, 3, 4]).read_bytes()
    data = data.replace(b",003,", b",002,").replace(b",004,", b",002,")
    names = ["Student 001", "Student 002", "s004 Student 002"]
    standings = [standing(f"39700{n}", "brightspace", name) for n, name in enumerate(names, 1)]
    filled = fill(data, standings)
    assert grades(filled, 5, 4) == ["75.00", "", "", "75.00"]
    assert "Several rows have that name: 1 (397002)" in filled.notes
    assert grades(fill(data, standings, matches=[("397002", "#s003")]), 5, 4)[1:3] == ["", "75.00"]
    by_surname = data.replace(b"#s002", b"#student")  # a login that is part of a namesake's name
    assert grades(fill(by_surname, standings), 5, 4)[1:3] == ["", ""]
    title = "SVM Points Grade <Numeric MaxPoints:20>"
    nameless = f"OrgDefinedId,Username,{title},End-of-Line Indicator\n#397001,#s001,,#\n"
    with pytest.raises(UserError, match="again with Last Name and First Name"):
        fill(nameless.encode(), standings)
    with pytest.raises(UserError, match="maximum is not known"):
        fill(nameless.replace(" <Numeric MaxPoints:20>", "").encode(), standings)


def test_an_extension_that_may_be_a_late_students_stops_the_export(tmp_path):
    data = lms_samples.canvas_gradebook(tmp_path / "g.csv", [1, 2, 3]).read_bytes()
    standings = [standing(student="student001_1001", lateness=Lateness(0.5)), standing("1002")]
    for gradebook in (data, None):
        for name in ("s001", "student 001", "s0001"):
            with pytest.raises(UserError, match=f"extension for {name} .*student001_1001"):
                fill(gradebook, standings, extended=[name])
    assert "s003, who has no submission" in fill(data, standings, extended=["s003"]).notes[-1]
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
