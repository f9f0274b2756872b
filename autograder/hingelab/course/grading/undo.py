"""`hingelab undo`: takes back an import, and then the pages that were made from it."""

from hingelab.course.grading import imports
from hingelab.course.grading.shelf import Shelf
from hingelab.course.layout import Course
from hingelab.course.nbgrader.snapshot import graded_origins
from hingelab.course.reports.publish import publish


def undo(course: Course, assignment_id: str, redo: bool = False) -> imports.Import:
    assignment = course.assignment(assignment_id)
    with course.locked():
        shelf = Shelf(course.root, assignment_id)
        record = imports.redo(shelf) if redo else imports.undo(shelf)
        report = course.report(assignment_id)
        for outdated in (report, report.with_name(f"{assignment_id}-feedback.zip")):
            outdated.unlink(missing_ok=True)
        if graded_origins(course.gradebook, assignment_id):
            publish(course, assignment)
    return record
