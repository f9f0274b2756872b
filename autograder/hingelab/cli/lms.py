"""What staff run to take back an import, and to return grades to an LMS."""

from typing import TYPE_CHECKING, BinaryIO

import click

from hingelab.cli.options import assignment_argument, course_option, say

if TYPE_CHECKING:
    from hingelab.course.layout import Course


commands = click.Group()


@commands.command()
@assignment_argument
@click.option("--into", type=click.File("rb"), help="The LMS's own gradebook, to fill in.")
@click.option("--column", metavar="TITLE", help="Its column for this assignment.")
@click.option("--groups", type=click.File("rb"), help="Canvas's export of the group set.")
@click.option("--match", metavar="STUDENT=LOGIN", multiple=True, help="Whose row a submission is.")
@click.option("--automatic-only", is_flag=True, help="Leave the written answers out.")
@course_option
def export(
    assignment_id: str,
    into: BinaryIO | None,
    column: str | None,
    groups: BinaryIO | None,
    match: tuple[str, ...],
    automatic_only: bool,
    course: "Course",
) -> None:
    """Print the grades as CSV, or print the LMS's gradebook with the grades filled in."""
    from hingelab.course.grading.totals import policy_of, read_standings
    from hingelab.course.lms.export import Target, export

    if (column or groups or match) and not into:
        raise click.UsageError("--column, --groups and --match go with --into.")
    if not all("=" in pair for pair in match):
        raise click.UsageError("Write --match STUDENT=LOGIN.")
    pairs = [(student, login) for student, _, login in (pair.rpartition("=") for pair in match)]
    target = Target(into.read(), column, groups.read() if groups else None, pairs) if into else None
    assignment = course.graded_assignment(assignment_id)
    standings, policy = read_standings(course, assignment), policy_of(course, assignment)
    data, notes = export(course, assignment, standings, policy, target, automatic_only)
    click.echo(data, nl=False)
    say(*notes)


@commands.command()
@assignment_argument
@click.option("--redo", is_flag=True, help="Take back the last undo, with its marks.")
@course_option
def undo(assignment_id: str, redo: bool, course: "Course") -> None:
    """Take back the last import: its students' work, grades and marks are as before it."""
    from hingelab.course.grading.undo import undo

    say(*undo(course, assignment_id, redo))


@commands.command()
@assignment_argument
@click.option("--dismiss", is_flag=True, help="They are dealt with: stop showing them.")
@course_option
def unplaced(assignment_id: str, dismiss: bool, course: "Course") -> None:
    """List the files of earlier downloads that reached no student's folder."""
    from hingelab.course.grading import unplaced

    course.require(assignment_id)
    with course.locked():
        lines = unplaced.unplaced(course.root, assignment_id)
        if dismiss:
            unplaced.dismiss(course.root, assignment_id)
    say(*lines, f"{len(lines)} warning(s) {'dismissed' if dismiss else 'open'}.")
