import base64
import io
import shutil

import pytest
from PIL import Image

from support.courses import Course
from support.desks import serving
from support.synthetic import SLIPS, cell, dumps, solved

HOSTILE = r"""Hostile: a<b and c>d <script>window.ran=1</script>
<img src=x id=injected onerror=window.ran=1> [link](javascript:window.ran=1)
![far](http://pictures.invalid/a.png) <iframe src="/log"></iframe> <style>*{display:none}</style>
$\text{</math><img src=x onerror=window.ran=1>}$ $\href{javascript:window.ran=1}{x}$
and $\frac{1}{2}$ ![sketch](attachment:a.png)

مرحبا بالعالم"""


@pytest.fixture(scope="session")
def small_class(new_course):
    """s1 to s3 differ, s4 and s5 agree, s6 is hostile, and s7 has a slip in its code."""
    answers = {
        "s1": "The probes straddle the kink.",
        "s2": "Rounding is to blame.",
        "s3": "A smaller step tells them apart.",
        "s4": "No idea.",
        "s5": "No idea.",
        "s6": HOSTILE,
        "s7": "YOUR ANSWER HERE",
    }
    notebooks = {
        student: solved(cells={"written_kink": text, "written_wrong_labels": "YOUR ANSWER HERE"})
        for student, text in answers.items()
    }
    picture = io.BytesIO()
    Image.new("RGB", (3000, 1000), "teal").save(picture, "PNG")
    hostile = cell(notebooks["s6"], "written_kink")
    hostile["attachments"] = {"a.png": {"image/png": base64.b64encode(picture.getvalue()).decode()}}
    code = cell(notebooks["s7"], "svm_loss_vectorized_code")
    code["source"] = code["source"].replace(*SLIPS[0])

    course = new_course()
    download = course.download({name: dumps(notebook) for name, notebook in notebooks.items()})
    (download / "s6/notes.html").write_text("<script>window.ran=1</script> Some more words.")
    (download / "s6/notes.txt").write_text("<script>window.ran=1</script> Yet more words.")
    course.grade(download)
    return course


@pytest.fixture
def marked(small_class, tmp_path):
    return Course(shutil.copytree(small_class.root, tmp_path / "course"))


@pytest.fixture
def address(marked):
    with serving(marked.root) as address:
        yield address
