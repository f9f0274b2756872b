import pytest

from hingelab.errors import UserError
from support import lms_samples
from support.exports import canvas, collected, fill, grades, standing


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


def test_extra_credit_is_cut_only_where_moodle_would_skip_it(tmp_path):
    data = lms_samples.moodle_gradebook(tmp_path / "g.csv", [1]).read_bytes()
    extra = {"written": {"why": 10}, "extra_credit": {"why": 6}}
    filled = fill(data, [standing("5001", "moodle", **extra)])
    assert b",100.00,100.00," in filled.data and "Cut to the maximum" in filled.notes[1]
    assert b",11.00," in fill(canvas("SVM (1)"), [standing(**extra)]).data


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


def test_a_grade_given_in_moodle_is_replaced_only_when_the_column_is_named(tmp_path):
    data = lms_samples.moodle_gradebook(tmp_path / "g.csv", [1, 2]).read_bytes()
    data = data.replace(b"grading,,", b"grading,55.00,", 1)
    assert grades(fill(data, [standing("5002", "moodle")]), 4, 2) == ["55.00", "75.00"]
    with pytest.raises(UserError, match="did not export"):
        fill(data, [standing("5001", "moodle")])
    assert grades(fill(data, [standing("5001", "moodle")], column="Grade"), 4, 2) == ["75.00", ""]
