"""Synthetic downloads and gradebooks, named and laid out as each LMS makes them.

Student number 7 is "Student 007", with the login s007, the Canvas id 1007 and the Moodle
participant id 5007. A higher `attempt` is a later upload.
"""

import csv
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

Notebooks = Mapping[int, bytes]


def write_zip(path: Path, files: Mapping[str, bytes]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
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
    path: Path, notebooks: Notebooks, assignment: str = "02_svm", folders: bool = True
) -> Path:
    tail = f"assignsubmission_file{'/' if folders else '_'}{assignment}.ipynb"
    files = {f"Student {n:03}_{5000 + n}_{tail}": notebook for n, notebook in notebooks.items()}
    return write_zip(path, files)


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


def moodle_gradebook(path: Path, students: Iterable[int], maximum: float = 100) -> Path:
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
    return _write_csv(path, rows, "utf-8-sig")


def _write_csv(path: Path, rows: list[list[str]], encoding: str) -> Path:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    return path
