"""What staff run to grade a class and export its grades."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

import click

from hingelab.cli.options import (
    PATH,
    assignment_argument,
    course_option,
    json_option,
    near,
    print_json,
    say,
)

if TYPE_CHECKING:
    from hingelab.course.layout import Course


commands = click.Group()


@commands.command()
@assignment_argument
@click.argument("submissions", type=PATH, required=False)
@click.option("--student", default="*", help="Only this student, or those matching a pattern.")
@click.option("--exclude", default="", metavar="IDS", help="Not these students: s001,s002.")
@click.option(
    "--older",
    type=click.Choice(["stop", "skip", "use"]),
    default="stop",
    help="What to do with work that may be older than the stored work.",
)
@click.option("--unconfined", is_flag=True, help="Give student code the run of your account.")
@json_option
@course_option
def grade(
    assignment_id: str,
    submissions: Path | None,
    student: str,
    exclude: str,
    older: Literal["stop", "skip", "use"],
    unconfined: bool,
    as_json: bool,
    course: "Course",
) -> None:
    """Grade an LMS download, a folder of <student>/*.ipynb or, by default, submitted/."""
    from hingelab.course.grading.grade import grade
    from hingelab.course.reports.report import closing_table

    run = grade(course, assignment_id, submissions, not unconfined, student, exclude, older)
    results = [each.record.result for each in run.students]
    if as_json:
        print_json(results, unplaced=run.unplaced, confined=not unconfined, run=run.graded_now)
    else:
        click.echo(closing_table(run.students))
    counts = Counter(result.status for result in results)
    to_mark = sum(any(mark.reason for mark in each.marks.values()) for each in run.students)
    say(
        *(f"Not placed: {line}" for line in run.unplaced),
        *run.warnings,
        f"\n{counts['graded']} graded, {counts['unreadable']} unreadable, {counts['error']} errors"
        f" ({len(results) - run.graded_now} unchanged since the last run).",
        f"{to_mark} with answers to mark or review: hingelab mark {assignment_id}",
        f"Feedback:     {near(course.feedback('<student>', assignment_id))}",
        f"Class report: {near(course.report(assignment_id))}",
    )
    sys.exit(1 if counts["error"] else 0)


@commands.command()
@assignment_argument
@click.option("--into", type=click.File("rb"), help="The LMS's own gradebook, to fill in.")
@click.option("--column", metavar="TITLE", help="Its column for this assignment.")
@click.option("--automatic-only", is_flag=True, help="Leave the written answers out.")
@course_option
def export(
    assignment_id: str,
    into: BinaryIO | None,
    column: str | None,
    automatic_only: bool,
    course: "Course",
) -> None:
    """Print the grades as CSV, or print the LMS's gradebook with the grades filled in."""
    from hingelab.course.grading.export import export_csv
    from hingelab.course.grading.totals import read_standings
    from hingelab.course.lms.gradebook import fill_gradebook

    if column and not into:
        raise click.UsageError("--column names a column of the file given with --into.")
    assignment = course.graded_assignment(assignment_id)
    standings = read_standings(course, assignment)
    if into:
        filled = fill_gradebook(
            into.read(), assignment_id, assignment.title, standings, column, automatic_only
        )
        click.echo(filled.data, nl=False)
        say(*filled.notes)
    else:
        click.echo(export_csv(standings, automatic_only).encode(), nl=False)
