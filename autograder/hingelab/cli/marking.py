"""What staff run to mark a class and return its feedback."""

from typing import TYPE_CHECKING

import click

from hingelab.cli.options import assignment_argument, course_option, near, say

if TYPE_CHECKING:
    from hingelab.course.layout import Course


commands = click.Group()


@commands.command()
@assignment_argument
@course_option
def feedback(assignment_id: str, course: "Course") -> None:
    """Bring the pages up to date with staff's marks, and zip them for the LMS."""
    from hingelab.course.reports.publish import publish, zip_feedback

    assignment = course.graded_assignment(assignment_id)
    with course.locked():
        students, warnings = publish(course, assignment)
        path = zip_feedback(course, assignment, students)
    waiting = sum(bool(student.to_mark) for student in students)
    say(*warnings)
    click.echo(f"Wrote {near(path)}: {len(students)} pages, {waiting} with answers still to mark.")
