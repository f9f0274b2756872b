"""Synthetic downloads and gradebooks, named and laid out as each LMS makes them.

Student number 7 is "Student 007", with the login s007, the Canvas id 1007, the Moodle
participant id 5007 and the Brightspace user id 397007. A higher `attempt` is a later upload.
"""

import csv
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

Notebooks = Mapping[int, bytes]


def write_zip(path: Path, files: Mapping[str, bytes], day: int | None = None) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2030, 1, day, 9, 0, 0)) if day else name, data)
    return path


def canvas_zip(
    path: Path,
    notebooks: Notebooks,
    assignment: str = "02_svm",
    late: Collection[int] = (),
    attempt: int = 1,
    anonymous: bool = False,
) -> Path:
    files = {}
    repeat = f"-{attempt - 1}" if attempt > 1 else ""
    for number, notebook in notebooks.items():
        marker = "LATE_" if number in late else ""
        named = f"student{number:03}_{marker}{1000 + number}"
        who = f"{marker}anon_A{number:04}" if anonymous else named
        files[f"{who}_{attempt * 100_000 + number}_{assignment}{repeat}.ipynb"] = notebook
    return write_zip(path, files)


def moodle_zip(
    path: Path,
    notebooks: Notebooks,
    assignment: str = "02_svm",
    folders: bool = True,
    day: int | None = None,
) -> Path:
    tail = f"assignsubmission_file{'/' if folders else '_'}{assignment}.ipynb"
    files = {f"Student {n:03}_{5000 + n}_{tail}": notebook for n, notebook in notebooks.items()}
    return write_zip(path, files, day)


def brightspace_zip(
    path: Path, notebooks: Notebooks, time: str = "Jan 15, 2030 926 PM", folders: bool = True
) -> Path:
    tail = f"{time}{'/' if folders else ' - '}02_svm.ipynb"
    files = {f"{397000 + n}-2557369 - Student {n:03} - {tail}": nb for n, nb in notebooks.items()}
    return write_zip(path, files | {"index.html": b"<html></html>"})


def blackboard_zip(
    path: Path, notebooks: Notebooks, assignment: str = "02_svm", time: str = "2030-01-15-20-00-00"
) -> Path:
    files = {}
    for number, notebook in notebooks.items():
        stem = f"{assignment}_s{number:03}_attempt_{time}"
        receipt = f"Name: Student {number:03} (s{number:03})\nAssignment: {assignment}\n"
        files[f"{stem}.txt"] = receipt.encode()
        files[f"{stem}_{assignment}.ipynb"] = notebook
    return write_zip(path, files)


def canvas_gradebook(
    path: Path,
    students: Iterable[int],
    title: str = "HW2: SVM",
    maximum: float = 100,
    excused: Collection[int] = (),
) -> Path:
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*identity, "Quiz 1 (1233)", f"{title} (1234)", "Current Score", "Final Score"],
        ["", "", "", "", "", "", "Manual Posting", "", ""],
        ["    Points Possible", "", "", "", "", "10.00", f"{maximum:.2f}", *["(read only)"] * 2],
    ]
    for n in students:
        who = [f"Student, {n:03}", str(1000 + n), f"U{n:06}", f"s{n:03}", "Section 1"]
        rows.append([*who, "7.50", "EX" if n in excused else "", "75.00", "6.82"])
    return _write_csv(path, rows, "utf-8")


def canvas_groups(path: Path, groups: Mapping[int, str]) -> Path:
    header = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id"
    rows = [header.split(",")]
    for n, group in groups.items():
        who = [f"Student, {n:03}", str(1000 + n), f"U{n:06}", f"s{n:03}"]
        rows.append([*who, "Section 1", group, "", ""])
    return _write_csv(path, rows, "utf-8")


def moodle_gradebook(
    path: Path,
    students: Iterable[int],
    maximum: float = 100,
    groups: Mapping[int, str] | None = None,
) -> Path:
    header = (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments"
    )
    rows = [header.split(",")]
    for n in students:
        who = [f"Participant {5000 + n}", f"Student {n:03}", f"s{n:03}@example.edu"]
        submitted = "Tuesday, 15 January 2030, 8:00 PM"
        rows.append(
            [*who, "Submitted for grading", "", f"{maximum:.2f}", "Yes", submitted, "-", ""]
        )
        if groups:
            rows[-1].insert(4, groups[n])
    if groups:
        rows[0].insert(4, "Group")
    return _write_csv(path, rows, "utf-8-sig")


def brightspace_gradebook(path: Path, students: Iterable[int], maximum: float = 100) -> Path:
    items = ["Quiz 1 Points Grade <Numeric MaxPoints:10 Weight:5>"]
    items.append(f"HW2 SVM Points Grade <Numeric MaxPoints:{maximum:g} Weight:10 Category:Labs>")
    identity = ["OrgDefinedId", "Username", "Last Name", "First Name"]
    rows = [[*identity, *items, "Calculated Final Grade Numerator", "End-of-Line Indicator"]]
    for n in students:
        rows.append([f"#U{n:06}", f"#s{n:03}", f"{n:03}", "Student", "7.5", "", "7.5", "#"])
    return _write_csv(path, rows, "utf-8")


def blackboard_gradebook(path: Path, students: Iterable[int], maximum: float = 100) -> Path:
    identity = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    total = "Total [Total Pts: up to 110 Score] |1232"
    rows = [[*identity, total, f"HW2: SVM [Total Pts: {maximum:g} Score] |1234"]]
    for n in students:
        who = [f"{n:03}", "Student", f"s{n:03}", f"U{n:06}", "2030-01-15 20:00:00", "Yes"]
        rows.append([*who, "7.50", "Needs Grading"])
    with path.open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter="\t", quoting=csv.QUOTE_ALL).writerows(rows)
    return path


def _write_csv(path: Path, rows: list[list[str]], encoding: str) -> Path:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    return path
