"""`check`, `hint` and `trace`: what a student calls on the function that they are writing."""

import sys
from collections import Counter
from dataclasses import replace
from textwrap import fill

from IPython.core.getipython import get_ipython
from IPython.display import display

from hingelab.checks.folder import exercises_of, practice_keys
from hingelab.checks.judge import judge
from hingelab.checks.verdicts import Verdict
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.definitions import definitions
from hingelab.sandbox.calls import live
from hingelab.sandbox.wire import Function
from hingelab.student import kernel
from hingelab.student.display import places_html, places_text, verdict_html
from hingelab.student.lookup import other_version
from hingelab.student.saved import saved_notebooks, work_on

_hints_given: Counter[str] = Counter()
_versions_compared: set[str] = set()


def check(function: Function) -> float:
    """Check an exercise and show the result. Returns the points, for nbgrader to read."""
    name, assignment = kernel.exercise_of(function, sys._getframe(1))
    verdict = judge_live(assignment, name, function)
    cell = kernel.last_cell_defining(name)
    kernel.last_checked[name] = kernel.Checked(verdict, cell)
    if notice := _why_out_of_date(verdict, assignment, cell):
        say(notice)
        verdict = replace(verdict, findings=[])  # they would speak of lines that are gone
    _show(verdict_html(verdict), verdict.as_text())
    if verdict.status == "failed" and not notice:
        from hingelab.tutor.locate import locate  # only now, so that the verdict never waits

        located = locate(function, practice_keys(assignment)[name], verdict)
        _show(places_html(located), places_text(located))
    _compare_versions(assignment)
    return verdict.score


def hint(function: Function) -> None:
    """Show an exercise's hints, one more at each call."""
    name, assignment = kernel.exercise_of(function, sys._getframe(1))
    hints = exercises_of(assignment)[name].hints
    _hints_given[name] += 1
    for number, text in enumerate(hints[: _hints_given[name]], 1):
        print(fill(f"Hint {number} of {len(hints)}: {text}", 92, subsequent_indent="    "))
    if _hints_given[name] < len(hints):
        print("Run this again for the next hint.")


def trace(function: Function) -> None:
    """Show each line's values on a small example, and where they first go wrong."""
    from hingelab.student.trace_display import trace_html, trace_text
    from hingelab.tutor.trace import trace as step_through

    name, assignment = kernel.exercise_of(function, sys._getframe(1))
    verdict = judge_live(assignment, name, function)
    if notice := _why_out_of_date(verdict, assignment, kernel.last_cell_defining(name)):
        say(notice)
    steps = step_through(function, practice_keys(assignment)[name], verdict)
    _show(trace_html(steps), trace_text(steps))


def judge_live(assignment: Assignment, name: str, function: Function) -> Verdict:
    return judge(practice_keys(assignment)[name], live(function), assignment.points[name])


def say(text: str) -> None:
    print(fill(text, 92, break_long_words=False, break_on_hyphens=False))


def _show(html: str, text: str) -> None:
    if not text:
        return
    if get_ipython():
        display({"text/html": html, "text/plain": text}, raw=True)
    else:
        print(text)


def _compare_versions(assignment: Assignment) -> None:
    """Once in a sitting, as it reads the saved notebook."""
    if assignment.id not in _versions_compared:
        _versions_compared.add(assignment.id)
        saved = work_on(assignment, saved_notebooks([]), [])
        if saved and (warning := other_version(saved.cells, assignment)):
            say(warning)


def _why_out_of_date(verdict: Verdict, assignment: Assignment, cell: str) -> str:
    """Set if the function that Python has is not the one that the student is looking at."""
    name = verdict.name
    if error := kernel.syntax_error_in(cell):
        return (
            f"The cell with {name} did not run ({error}). Mend that, and run the cell again. "
            "This result is for the version from before."
        )
    if verdict.status == "not_attempted":
        saved = work_on(assignment, saved_notebooks([]), [])
        written = definitions(assignment, saved.cells).get(name) if saved else None
        if saved and written and not kernel.has_run(written.text):
            return (
                f"{saved.path.name} has code for {name} that has not been run. "
                "Run its cell first, then this check."
            )
    return ""
