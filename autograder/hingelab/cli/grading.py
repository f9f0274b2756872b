"""What staff run to grade a class."""

import sys
from collections import Counter
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Literal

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
@click.option(
    "--with-later-work", is_flag=True, help="Take a download that holds later assignments too."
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
    with_later_work: bool,
    unconfined: bool,
    as_json: bool,
    course: "Course",
) -> None:
    """Grade an LMS download, a folder of <student>/*.ipynb or, by default, submitted/."""
    from hingelab.course.grading.grade import grade
    from hingelab.course.reports.report import closing_table

    run = grade(
        course, assignment_id, submissions, not unconfined, student, exclude, older, with_later_work
    )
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
        f"{to_mark} with answers to mark or review: hingelab mark {quote(assignment_id)}",
        f"Feedback:     {near(course.feedback('<student>', assignment_id))}",
        f"Class report: {near(course.report(assignment_id))}",
    )
    sys.exit(1 if counts["error"] else 0)
