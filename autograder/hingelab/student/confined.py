"""Judges saved work with checks that may have come in a submission, and so are student code.

Only checks that are byte for byte the installed ones run in this process. Any others are sent into
the sandbox, where they can give a wrong score to their own folder, and do nothing else.
"""

import json
from collections.abc import Sequence

from hingelab.checks.folder import EXERCISES_FILE, PRACTICE_KEY_FILE, keys_from, practice_keys
from hingelab.checks.judge import judge, judge_all
from hingelab.checks.submission import best_versions
from hingelab.checks.verdicts import Verdict
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.calls import live
from hingelab.sandbox.session import Session
from hingelab.sandbox.wire import Function
from hingelab.student.start import CHECK_FILES
from hingelab.tutor.saved import locate_saved


def verdicts_of(session: Session, assignment: Assignment, names: Sequence[str]) -> list[Verdict]:
    twin = installed_twin(assignment)

    def judge_some(loaded: Session, some: list[str]) -> list[Verdict]:
        if twin:
            verdicts = _judged_here(twin, loaded, some)
        else:
            verdicts = _judged_inside(assignment, loaded, some)
        return locate_saved(verdicts, assignment, loaded)

    return [version.verdict for version in best_versions(session, names, judge_some)]


def installed_twin(assignment: Assignment) -> Assignment | None:
    """The package's own copy of these checks, if it has the very same."""
    twin = shipped_assignments().get(assignment.id)
    if twin and _contents(twin) == _contents(assignment):
        return twin
    return None


def _contents(assignment: Assignment) -> list[bytes]:
    paths = (assignment.folder / name for name in CHECK_FILES)
    return [path.read_bytes() for path in paths if path.exists()]


def _judged_here(assignment: Assignment, session: Session, names: list[str]) -> list[Verdict]:
    keys = practice_keys(assignment)
    return judge_all([(keys[n], session.function(n), assignment.points[n]) for n in names])


def _judged_inside(assignment: Assignment, session: Session, names: list[str]) -> list[Verdict]:
    files = [
        (assignment.folder / name).read_bytes() for name in (EXERCISES_FILE, PRACTICE_KEY_FILE)
    ]
    verdicts = []
    for name in names:
        points = assignment.points[name]
        outcome = session.explain(name, f"{__name__}:judge_in_the_child", name, points, *files)
        if outcome.error:
            verdicts.append(Verdict(name, "failed", 0.0, points, findings=[["", outcome.error]]))
            continue
        try:
            verdicts.append(Verdict.from_json(json.loads(outcome.value)))
        except (ValueError, TypeError, AttributeError):
            raise UserError(
                f"The checks in {assignment.folder} could not be run: {str(outcome.value)[:400]}"
            ) from None
    return verdicts


def judge_in_the_child(
    function: Function, name: str, points: float, code: bytes, key: bytes
) -> str:
    """A verdict as JSON, or else what is wrong with the checks."""
    try:
        verdict = judge(keys_from(code, key)[name], live(function), points)
    except UserError as error:
        return str(error)
    except Exception as error:  # never the student's: `live` has caught those
        return f"{type(error).__name__}: {error}"
    return json.dumps(verdict.as_json())
