"""Writes each student's feedback page and the staff's report, from the gradebook as it stands."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hingelab.checks.verdicts import Verdict
from hingelab.course.files import write_atomically
from hingelab.course.grading.deadlines import FILE_NAME
from hingelab.course.grading.handed_in import RECEIPTS
from hingelab.course.grading.store import Submission
from hingelab.course.grading.totals import Student, policy_of, read_class
from hingelab.course.grading.unplaced import unplaced
from hingelab.course.layout import Course
from hingelab.course.lms.downloads import is_safe
from hingelab.course.lms.feedback import pack_feedback
from hingelab.course.marking.rubric import read_rubric
from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.course.pool import cores, on_every_core
from hingelab.course.reports import report
from hingelab.course.reports.feedback import FeedbackWriter
from hingelab.course.reports.pages import PAGES, question_html
from hingelab.course.reports.places import read_places
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.launcher import CAN_FORK

PAGES_WORTH_A_WORKER = 40


def publish(
    course: Course, assignment: Assignment, just_read: Sequence[Submission] = ()
) -> tuple[list[Student], list[str]]:
    """Returns the whole class, and any warnings about it."""
    students = read_class(course, assignment, just_read=just_read)
    with open_gradebook(course, assignment) as gradebook:
        gradebook.save_penalties(
            {s.id: s.earned * s.standing.lateness.fraction for s in students if s.marks}
        )
        db, name = gradebook.database, assignment.id
        rubrics = {
            cell: read_rubric(db, name, cell, points)
            for cell, points in assignment.written_points.items()
        }
        ticks, located = marks.read_ticks(db, name), read_places(db, name)
        overwritten = marks.overwritten(db, assignment)

    _write_pages(FeedbackWriter(course, assignment, rubrics, ticks), students, located)
    warnings = _warnings(course, assignment, students)
    page = PAGES.get_template("report.html").render(
        assignment=assignment,
        warnings=warnings,
        unplaced=unplaced(course.root, name),
        overwritten=overwritten,
        missed=report.missed_items(students, rubrics, ticks),
        **report.figures(assignment, students),
    )
    write_atomically(course.report(assignment.id), page.encode(errors="replace"))
    return students, warnings


def prepare_pages(assignment: Assignment) -> None:
    """Imports and compiles what all pages share, for a caller that would otherwise be waiting."""
    for template in ("page.html", "parts.html", "feedback.html", "report.html"):
        PAGES.get_template(template)
    for cell in assignment.written_points:
        question_html(assignment.question(cell))


def _write_pages(
    writer: FeedbackWriter, students: Sequence[Student], located: Mapping[str, list[Verdict]]
) -> None:
    course, assignment = writer.course, writer.assignment
    prepare_pages(assignment)  # once, and not in each worker
    questions = {cell: question_html(assignment.question(cell)) for cell in writer.rubrics}
    template = PAGES.get_template("feedback.html")

    def write(share: slice) -> None:
        for student in students[share]:
            result, feedback = student.record.result, None
            if result.status == "graded":
                verdicts = located.get(student.id) or list(result.exercises)
                feedback = writer.feedback(student, verdicts)
            page = template.render(
                assignment=assignment, student=student, feedback=feedback, questions=questions
            )
            _write_page(course, assignment, student.id, page.encode(errors="replace"))

    workers = min(cores(), len(students) // PAGES_WORTH_A_WORKER)
    if workers < 2 or not CAN_FORK:
        write(slice(None))
        return
    with on_every_core(write, [slice(n, None, workers) for n in range(workers)]) as futures:
        for future in futures:
            future.result()


def _write_page(course: Course, assignment: Assignment, student: str, content: bytes) -> None:
    page, submitted = (
        course.feedback(student, assignment.id),
        course.submitted(student, assignment.id),
    )
    _write_if_changed(page, content)
    # nbgrader's exchange matches returned feedback to a submission by its receipts.
    for receipt in (submitted / name for name in RECEIPTS):
        if receipt.is_file() and not receipt.is_symlink():
            _write_if_changed(page.with_name(receipt.name), receipt.read_bytes())
    if page.with_name(RECEIPTS[1]).exists():
        # It also asks for a page by the name that the student gave the notebook.
        for notebook in filter(lambda path: is_safe(path.name), submitted.glob("*.ipynb")):
            _write_if_changed(page.with_name(f"{notebook.stem}.html"), content)


def _warnings(course: Course, assignment: Assignment, students: Sequence[Student]) -> list[str]:
    origins = {student.id: student.record.origin for student in students}
    warnings = [
        f"{FILE_NAME} has an extension for {name}, who has no submission."
        for name in policy_of(course, assignment).unused_extensions(origins)
    ]
    if unconfined := sum(not student.record.confined for student in students):
        warnings.append(f"{unconfined} submission(s) were graded unconfined.")
    return warnings


def zip_feedback(
    course: Course, assignment: Assignment, students: Sequence[Student]
) -> tuple[Path, list[str]]:
    """With notes on any page that the LMS cannot take."""
    packed, notes = pack_feedback(
        (student.id, student.record.origin, course.feedback(student.id, assignment.id).read_bytes())
        for student in students
    )
    path = course.report(assignment.id).with_name(f"{assignment.id}-feedback.zip")
    write_atomically(path, packed)
    return path, notes


def _write_if_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)
