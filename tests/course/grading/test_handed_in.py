"""No answer gets a final 0 while the submission holds a file that nobody has seen."""

import io
import zipfile

import pytest

from hingelab.course.grading.handed_in import handed_in
from hingelab.course.layout import Course
from support.synthetic import ROOT, blank, copy_course, dumps, solved

UNANSWERED = dumps(solved(cells=dict.fromkeys(["written_kink", "written_wrong_labels"], "")))
PROSE = dumps(blank() | {"cells": [{"cell_type": "markdown", "source": "1. The kink."}]})


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.fixture(scope="module")
def hand_in(tmp_path_factory):
    course = Course.at(copy_course(tmp_path_factory.mktemp("course")))

    def read(files):
        student = f"s{len(list(course.root.glob('submitted/*')))}"
        folder = course.submitted(student, "02_svm")
        folder.mkdir(parents=True)
        for name, data in ({"02_svm.ipynb": UNANSWERED} | files).items():
            (folder / name).write_bytes(data)
        return handed_in(course, course.assignment("02_svm"), student)

    return read


@pytest.mark.parametrize(
    "name, data",
    [
        ("answers.pdf", b"%PDF-1.7"),
        ("onlinetext.html", b"<p>The kink.</p>"),
        ("IMG_0001.HEIC", b"\0\0\0 ftypheic"),
        ("answers.ipynb", PROSE),
        ("answers.py", b"# 1. The kink."),
        ("more.zip", zipped({"answers.docx": b"PK"})),
        ("damaged.zip", b"PK"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_keeps_the_answers_waiting_and_reaches_the_marker(hand_in, name, data):
    handed = hand_in({name: data})
    assert not any(answer.found for answer in handed.answers.values())
    (file,) = handed.files
    assert file.name.startswith(name) and file.read()


def test_the_handouts_files_and_mere_code_leave_a_blank_blank(hand_in):
    handout = {
        f"{path.parent.name}/{path.name}": path.read_bytes()
        for path in ROOT.glob("assignments/0[12]*/[!._]*")
    }
    handed = hand_in(
        {
            "handout.zip": zipped(handout | {"hingelab-0.1.0-py3-none-any.whl": b"PK"}),
            "timestamp.txt": b"2030-01-15 10:00:00.000000 UTC",
            "helper.py": b"def half(x):\n    return x / 2\n",
            "empty.txt": b"\n",
        }
    )
    assert handed.files == []
    assert all(answer.found and not answer.text for answer in handed.answers.values())
