"""What the feedback pages and the class report say."""

import re
import zipfile
from html import unescape

import pytest

from support.lms_samples import canvas_zip
from support.synthetic import SLIPS, blank, cell, dumps, solved


def text_of(page):
    body = re.sub(r"(?s)<style>.*</style>", "", page)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


def between(text, start, end):
    return text.partition(start)[2].partition(end)[0].strip()


def slipping(slip):
    notebook = solved()
    code = cell(notebook, "svm_loss_vectorized_code")
    code["source"] = code["source"].replace(*slip) + "  # my own line"
    return dumps(notebook)


@pytest.fixture(scope="module")
def graded(new_course, right):
    course, astray = new_course(), solved(cells={"written_kink": "YOUR ANSWER HERE"})
    astray["cells"].append({"cell_type": "markdown", "source": "About the kink: it is a mean."})
    notebooks = [right, slipping(SLIPS[0]), slipping(SLIPS[0]), slipping(SLIPS[4])]
    notebooks += [dumps(blank()), b"%PDF", dumps(astray)]
    download = canvas_zip(course.root / "class.zip", dict(enumerate(notebooks, 1)), late={1})
    with zipfile.ZipFile(download, "a") as archive:
        archive.writestr("stray.txt", "nobody's")
    policy = 'timezone = "UTC"\n[02_svm]\ndue = 2030-01-15\nmarked_late_percent = 10\n'
    (course.root / "deadlines.toml").write_text(policy)
    course.grade(download)
    course.run("hingelab", "feedback", "02_svm")
    return course


def feedback(course, number):
    return text_of(course.page(f"student00{number}_100{number}"))


def test_feedback_opens_with_what_was_lost_and_shows_the_students_code(graded):
    page = feedback(graded, 2)
    lost = between(page, "Where you lost points", "Exercises")
    points = re.fullmatch(r"−([\d.]+) svm_loss_vectorized : Penalty gradient half", lost)[1]
    assert f"{20 - float(points):g} / 20" in page
    exercise = between(page, "✗ svm_loss_vectorized", "✓")
    assert "def svm_loss_vectorized" in exercise and "# my own line" in exercise


def test_feedback_explains_a_penalty_a_blank_and_no_score(graded):
    late = feedback(graded, 1)
    assert "18 / 20" in late and "Before that you had 20." in late and "Where you" not in late
    assert "0 / 24" in feedback(graded, 5) and "−2 Question 1 : No answer" in feedback(graded, 5)
    assert "it is a PDF" in feedback(graded, 6) and "This is not a zero" in feedback(graded, 6)


def test_an_answer_out_of_place_goes_to_staff_with_its_text(graded):
    assert "Question 1 awaits marking" in feedback(graded, 7)
    shown = (graded.root / "autograded/student007_1007/02_svm/02_svm.ipynb").read_text()
    assert "No answer was found here" in shown and "About the kink: it is a mean." in shown


def test_the_report_says_what_to_teach_and_who_needs_attention(graded):
    report = text_of((graded.root / "reports/02_svm.html").read_text())
    teach = between(report, "Teach again", "Who needs attention")
    assert teach.startswith("33% Penalty gradient half") and "17% True class counted" in teach
    assert "67% did not pass svm_loss_vectorized" in teach
    attention = between(report, "Who needs attention", "Spread of scores")
    for line in (
        "1 with no score student006_1006",
        "1 not placed stray.txt",
        "1 with under a quarter of the points student005_1005",
        "5 with answers to mark",
        "1 with a late penalty student001_1001",
    ):
        assert line in attention
    assert "0–2 1 " in report and "svm_loss_vectorized 33% 3 1" in report
    who = between(report.partition("Commonest mistakes")[2], "Who, in", "True class")
    assert re.findall(r"student\d+", who) == ["student002", "student003"]


def test_the_zip_holds_each_students_own_self_contained_page(graded):
    with zipfile.ZipFile(graded.root / "reports/02_svm-feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    assert len(pages) == 7
    for name, page in pages.items():
        assert set(re.findall(r"student\d+", page)) == {name.partition("_")[0]}
        assert not re.search(r'src=|url\(|href="[^#]', page)
