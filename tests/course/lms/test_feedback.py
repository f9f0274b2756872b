import io
import zipfile

import nbformat
import pytest

from hingelab.course.grading.store import collect
from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.feedback import pack_feedback
from support.lms_samples import write_zip

PAGE = b"""<html><head><style>p{}</style></head><body><h1>7 of 20</h1><p>a &lt; b $</p>
<math alttext="1/2"><mfrac><mn>1</mn><mn>2</mn></mfrac></math></body></html>"""


def packed(origin, page=PAGE):
    data, notes = pack_feedback([("s", origin, page)])
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}, notes


def returned(tmp_path, *names):
    download = write_zip(tmp_path / "d.zip", dict.fromkeys(names, b""))
    [submission] = collect(tmp_path, "02_svm", download).submissions
    return packed(submission.origin)


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        (Origin("a_2_b", "canvas", "11", attempt=90), "a2b_11_90_feedback.ipynb"),
        (Origin("2030", "canvas", "11", attempt=90), "student2030_11_90_feedback.ipynb"),
        (Origin("anon_aB3xY", "canvas", "anon_aB3xY", attempt=90), "anon_aB3xY_90_feedback.ipynb"),
        (Origin("A B_", "moodle", "7"), "A B_7_assignsubmission_file_feedback.html"),
        (Origin("A", "brightspace", "1", reply_to="1-2 - A - x/"), "1-2 - A - x/feedback.html"),
        (Origin("A", "blackboard", "s"), "s.html"),
    ],
)
def test_feedback_is_named_as_the_lms_parses_it(origin, name):
    assert list(packed(origin)[0]) == [name]


def test_canvas_gets_a_notebook_in_reply_to_the_notebook(tmp_path):
    files, _ = returned(tmp_path, "a_11_90_02_svm.ipynb", "a_11_91_helper.py")
    notebook = nbformat.reads(files["a_11_90_feedback.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    shown = notebook.cells[0].outputs[0].data
    assert "<h1>7 of 20</h1>" in shown["text/html"] and "<style>" not in shown["text/html"]
    assert "a < b $\n$1/2$" in shown["text/plain"]
    assert "b <span>$</span></p>\n<span>\\(1/2\\)</span>" in shown["text/html"]


def test_canvas_gets_a_zip_a_script_or_a_pdf_in_reply_to_one(tmp_path):
    files, _ = returned(tmp_path, "a_11_90_work.ZIP")
    assert zipfile.ZipFile(io.BytesIO(files["a_11_90_feedback.zip"])).read("feedback.html") == PAGE
    script = returned(tmp_path, "a_11_91_02_svm.py")[0]["a_11_91_feedback.py"]
    assert b"7 of 20" in script and compile(script, "feedback.py", "exec")
    document = returned(tmp_path, "a_11_92_work.pdf")[0]["a_11_92_feedback.pdf"]
    assert document.startswith(b"%PDF") and b"/Count 1" in document


@pytest.mark.parametrize(("text", "fits"), [("é ✓ λ я", True), ("很好", False), ("अच्छा", False)])
def test_a_pdf_that_would_lose_characters_is_left_out_and_named(text, fits):
    origin = Origin("a", "canvas", "11", attempt=92, reply_to="92.pdf")
    files, notes = packed(origin, f"<body><p>{text}</p></body>".encode())
    assert (len(files), len(notes)) == ((1, 0) if fits else (0, 1))


@pytest.mark.parametrize("name", ["a_11_90_work.docx", "a_11_text.html"])
def test_what_would_not_open_is_left_out_and_named(tmp_path, name):
    files, [note] = returned(tmp_path, name)
    assert files == {} and note.endswith(": s")
