import pytest

from hingelab.course.grading.deadlines import Lateness
from hingelab.course.grading.store import collect
from hingelab.errors import UserError
from support import lms_samples
from support.exports import collected, fill, grades, standing, table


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
        "Lost points for lateness: 1 (1001)",
    ]
    rows = table(fill(data, standings, automatic_only=True).data.decode())
    assert [row[6] for row in rows[3:]] == ["67.50", "EX", "", "75.00", ""]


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
