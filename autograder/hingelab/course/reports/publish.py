"""Writes each student's feedback page and the staff's report, from the gradebook as it stands."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hingelab.course.files import write_atomically
from hingelab.course.grading.deadlines import FILE_NAME
from hingelab.course.grading.export import feedback_name
from hingelab.course.grading.totals import Student, policy_of, read_class
from hingelab.course.layout import Course
from hingelab.course.lms.downloads import is_safe
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.course.reports import report
from hingelab.notebooks.assignment import Assignment
from hingelab.student.display import finding_html

# nbgrader's exchange matches returned feedback to a submission by these.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")

PAGES = Environment(
    loader=PackageLoader("hingelab.course.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.filters["points"] = lambda number: f"{round(number, 2):g}"
PAGES.filters["finding"] = lambda finding: Markup(finding_html(*finding))


def publish(
    course: Course, assignment: Assignment, unplaced: Sequence[str] | None = None
) -> tuple[list[Student], list[str]]:
    """Returns the whole class, and any warnings about it."""
    policy = policy_of(course, assignment)
    students = read_class(course, assignment)
    with open_gradebook(course, assignment) as gradebook:
        gradebook.save_penalties(
            {s.id: s.earned * s.standing.lateness.fraction for s in students if s.marks}
        )
    feedback = PAGES.get_template("feedback.html")
    for student in students:
        page = course.feedback(student.id, assignment.id)
        content = feedback.render(assignment=assignment, student=student).encode()
        _write_if_changed(page, content)
        submitted = course.root / "submitted" / student.id / assignment.id
        for receipt in (submitted / name for name in RECEIPTS):
            if receipt.is_file() and not receipt.is_symlink():
                _write_if_changed(page.with_name(receipt.name), receipt.read_bytes())
        if page.with_name(RECEIPTS[1]).exists():
            # The exchange also asks for a page by the name that the student gave the notebook.
            for notebook in filter(lambda path: is_safe(path.name), submitted.glob("*.ipynb")):
                _write_if_changed(page.with_name(f"{notebook.stem}.html"), content)

    unused = policy.unused_extensions({student.id: student.record.origin for student in students})
    warnings = [
        f"{FILE_NAME} has an extension for {name}, who has no submission." for name in unused
    ]
    if unconfined := sum(not student.record.confined for student in students):
        warnings.append(f"{unconfined} submission(s) were graded unconfined.")
    kept = course.state / "unplaced" / f"{assignment.id}.txt"  # from the last grading run
    if unplaced is not None or not kept.exists():
        _write_if_changed(kept, "\n".join(unplaced or ()).encode(errors="replace"))
    page_text = PAGES.get_template("report.html").render(
        assignment=assignment,
        warnings=warnings,
        unplaced=kept.read_text("utf-8").splitlines(),
        **report.figures(assignment, students),
    )
    write_atomically(course.report(assignment.id), page_text.encode(errors="replace"))
    return students, warnings


def zip_feedback(course: Course, assignment: Assignment, students: Sequence[Student]) -> Path:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            name = feedback_name(student.id, student.record.origin)
            archive.write(course.feedback(student.id, assignment.id), name)
    path = course.report(assignment.id).with_name(f"{assignment.id}-feedback.zip")
    write_atomically(path, packed.getvalue())
    return path


def _write_if_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)
