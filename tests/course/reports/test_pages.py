"""What the feedback pages and the class report say."""

import re
import shutil
import zipfile
from html import unescape

import pytest

from hingelab.course.layout import Course
from hingelab.course.reports import publish
from support.desks import Client, serving
from support.lms_samples import canvas_zip
from support.synthetic import SLIPS, blank, cell, dumps, solved

ANSWERS = {"written_kink": r"My own words: $\frac{1.2}{2}$.", "written_wrong_labels": "The hinge."}


def text_of(page):
    body = re.sub(r"(?s)<style>.*</style>", "", page)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


def between(text, start, end):
    return text.partition(start)[2].partition(end)[0].strip()


def slipping(slip):
    notebook = solved(cells=ANSWERS)
    code = cell(notebook, "svm_loss_vectorized_code")
    code["source"] = code["source"].replace(*slip) + "  # my own line"
    return dumps(notebook)


@pytest.fixture(scope="module")
def graded(new_course):
    course, astray = new_course(), solved(cells=ANSWERS | {"written_kink": "YOUR ANSWER HERE"})
    astray["cells"].append({"cell_type": "markdown", "source": "About the kink: it is a mean."})
    notebooks = [
        dumps(solved(cells=ANSWERS)),
        slipping(SLIPS[0]),
        slipping(SLIPS[0]),
        slipping(SLIPS[4]),
    ]
    notebooks += [dumps(blank()), b"%PDF", dumps(astray)]
    download = canvas_zip(course.root / "class.zip", dict(enumerate(notebooks, 1)), late={1})
    with zipfile.ZipFile(download, "a") as archive:
        archive.writestr("stray.txt", "nobody's")
    policy = 'timezone = "UTC"\n[02_svm]\ndue = 2030-01-15\nmarked_late_percent = 10\n'
    (course.root / "deadlines.toml").write_text(policy)
    course.grade(download)
    with serving(course.root) as address:
        desk, first = Client(address), "student001_1001"
        desk.tick(first, "written_kink", 1, comment="Name a test.")
        desk.tick(first, "written_wrong_labels", 1, 2, extra="0,5")
        for student in ("student002_1002", "student003_1003"):
            desk.tick(student, "written_kink", 1)
            desk.save(desk.card(student, "written_wrong_labels"), score="1.25")
        desk.save(desk.card("student003_1003", "svm_loss_vectorized"), score="4")
    course.run("hingelab", "feedback", "02_svm")
    return course


def feedback(course, number):
    return text_of(course.page(f"student00{number}_100{number}"))


def steps(page):
    """The numbers under "How it adds up"."""
    table = page.partition("How it adds up")[2].partition("</table>")[0]
    numbers = re.findall(r'class="number">(?:<b>)?([−+\d.]+)', table)
    return [float(number.replace("−", "-")) for number in numbers]


def test_the_numbers_add_up_to_the_exported_total(graded):
    rows = {student: row for student, row in graded.export().items() if row["total"]}
    assert len(rows) == 4
    for student, row in rows.items():
        *parts, total = steps(graded.page(student))
        assert sum(parts) == pytest.approx(total) == float(row["total"])
    assert steps(graded.page("student001_1001")) == [24, -1, 0.5, -2.35, 21.15]
    late = feedback(graded, 1)
    assert "+0.5 Question 2 : Extra credit" in late and "Late: 10% of 23.5" in late


def test_a_written_answer_comes_with_its_question_items_and_comment(graded):
    question = between(feedback(graded, 1), "Question 1 earned 1 of 2 points", "Question 2")
    assert "Explain where 0.6 comes from" in question and "My own words" in question
    assert "+1 Explains 0.6" in question and "Comment from staff Name a test." in question
    assert "Gives a test that tells" not in question  # the item that was missed
    assert "<mfrac>" in graded.page("student001_1001")
    model = "an average of the slopes"
    assert model in str(solved()) and all(model not in feedback(graded, n) for n in range(1, 8))


def test_a_failure_shows_its_line_and_an_override_replaces_failed(graded):
    page = feedback(graded, 2)
    assert re.search(r"−[\d.]+ svm_loss_vectorized : Half of the penalty", page)
    exercise = between(page, "✗ svm_loss_vectorized", "✓")
    assert "Where to look" in exercise and "# my own line" in exercise
    overridden = feedback(graded, 3)
    assert "✓ svm_loss_vectorized marked by staff, 4 of 4 points" in overridden
    assert "failed" not in overridden and "Points lost" not in overridden


def test_the_tutors_places_outlast_a_run_that_changes_nothing(graded):
    graded.grade()
    assert "Where to look" in feedback(graded, 2)


def test_pages_written_on_every_core_are_the_same(graded, monkeypatch):
    pages = {path: path.read_bytes() for path in graded.root.glob("feedback/*/02_svm/02_svm.html")}
    shutil.rmtree(graded.root / "feedback")
    monkeypatch.setattr(publish, "PAGES_WORTH_A_WORKER", 1)
    course = Course.at(graded.root)
    publish.publish(course, course.assignment("02_svm"))
    assert len(pages) == 7 and all(path.read_bytes() == page for path, page in pages.items())


def test_feedback_explains_a_blank_and_no_score(graded):
    assert "0 / 24" in feedback(graded, 5) and "−2 Question 1 : No answer" in feedback(graded, 5)
    assert "it is a PDF" in feedback(graded, 6) and "This is not a zero" in feedback(graded, 6)


def test_an_answer_out_of_place_goes_to_staff_with_its_text(graded):
    assert "Question 1 awaits marking" in feedback(graded, 7)
    shown = (graded.root / "autograded/student007_1007/02_svm/02_svm.ipynb").read_text()
    assert "No answer was found here" in shown and "About the kink: it is a mean." in shown


def test_the_report_says_what_to_teach_and_who_needs_attention(graded):
    report = text_of((graded.root / "reports/02_svm.html").read_text())
    teach = between(report, "Teach again", "Who needs attention")
    assert teach.startswith("33% Half of the penalty") and "17% The true class" in teach
    assert "67% did not pass svm_loss_vectorized" in teach
    assert "100% missed, in Question 1 : Gives a test" in teach and "Explains 0.6" not in teach
    attention = between(report, "Who needs attention", "Spread of scores")
    for line in (
        "1 with no score student006_1006",
        "1 not placed stray.txt",
        "1 with under a quarter of the points student005_1005",
        "2 with answers to mark",
        "2 sets of identical answers",
        "Run hingelab mark 02_svm",
        "1 with a late penalty student001_1001",
    ):
        assert line in attention
    assert "0–2 1 " in report and "svm_loss_vectorized 33% 3 1" in report
    who = between(report.partition("Commonest mistakes")[2], "Who, in", "The true class")
    assert re.findall(r"student\d+", who) == ["student002", "student003"]


def test_the_zip_holds_each_students_own_self_contained_page(graded):
    with zipfile.ZipFile(graded.root / "reports/02_svm-feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    assert len(pages) == 7
    for name, page in pages.items():
        assert set(re.findall(r"student\d+", page)) == {name.partition("_")[0]}
        assert not re.search(r'src=|url\(|href="[^#]', page)


def test_a_doubted_score_is_listed_until_staff_give_their_own(course):
    code = "from only_at_home import svm_initial_loss"
    course.grade({"s001": dumps(solved(cells={"svm_initial_loss_code": code}))})
    report = text_of((course.root / "reports/02_svm.html").read_text())
    assert "1 to check by hand s001" in report and "repaired notebook" not in report
    assert "To check by hand" in course.run("hingelab", "export", "02_svm").stderr
    course.mark("s001", "svm_initial_loss", score=1)
    assert "by hand" not in course.run("hingelab", "export", "02_svm").stderr
