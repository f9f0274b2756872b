"""`hingelab undo`: takes back an import, and then the pages that were made from it."""

from hingelab.course.grading import imports
from hingelab.course.grading.shelf import Shelf
from hingelab.course.layout import Course
from hingelab.course.nbgrader.snapshot import graded_origins
from hingelab.course.reports.publish import publish
from hingelab.errors import UserError


def undo(course: Course, assignment_id: str, redo: bool = False) -> list[str]:
    """Returns what staff are told."""
    assignment = course.assignment(assignment_id)
    with course.locked():
        shelf = Shelf(course.root, assignment_id)
        record = imports.redo(shelf) if redo else imports.undo(shelf)
        report = course.report(assignment_id)
        for outdated in (report, report.with_name(f"{assignment_id}-feedback.zip")):
            outdated.unlink(missing_ok=True)
        lines = [
            f"{'Brought back' if redo else 'Undid'} the import of {record.download} "
            f"({record.time}), which added {len(record.added)} submission(s) and replaced "
            f"{len(record.replaced)}."
        ]
        try:
            if graded_origins(course.gradebook, assignment_id):
                publish(course, assignment)
        except UserError as error:  # as a failure, it would invite a second undo
            lines.append(f"The pages could not be written again: {error}")
    if not redo:
        lines.append(
            "Until the next import, you can have it back with any later marks and repairs: "
            f"hingelab undo {assignment_id} --redo"
        )
    return lines
