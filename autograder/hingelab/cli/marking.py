"""What staff run to mark a class and return its feedback."""

from typing import TYPE_CHECKING

import click

from hingelab.cli.options import assignment_argument, course_option, near, say

if TYPE_CHECKING:
    from hingelab.course.layout import Course


commands = click.Group()


@commands.command()
@assignment_argument
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--port", type=click.IntRange(0, 65535), help="By default 8642, or any that is free.")
@course_option
def mark(assignment_id: str, no_browser: bool, port: int | None, course: "Course") -> None:
    """Mark the written answers in a browser, one question at a time across the class."""
    import asyncio
    from contextlib import suppress

    from hingelab.course.marking.server import open_desk, serve

    def announce(address: str, port: int) -> None:
        click.echo(address)
        say(
            "The desk is at that address until you press Ctrl-C. It lets anybody change marks.",
            f"A colleague first runs: ssh -N -L {port}:127.0.0.1:{port} <this machine>",
        )

    desk, notes = open_desk(course, assignment_id)
    say(*notes)
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(desk, port, not no_browser, announce))


@commands.command()
@assignment_argument
@click.option("--unconfined", is_flag=True, help="Give student code the run of your account.")
@course_option
def feedback(assignment_id: str, unconfined: bool, course: "Course") -> None:
    """Put staff's marks and the tutor's places on the pages, and zip them for the LMS."""
    from hingelab.course.reports.publish import publish, zip_feedback
    from hingelab.course.reports.tutoring import locate_class

    assignment = course.graded_assignment(assignment_id)
    with course.locked():
        say(*locate_class(course, assignment, not unconfined))
        students, warnings = publish(course, assignment)
        path, notes = zip_feedback(course, assignment, students)
    waiting = sum(bool(student.to_mark) for student in students)
    say(*warnings, *notes)
    click.echo(f"Wrote {near(path)}: {len(students)} pages, {waiting} with answers still to mark.")
