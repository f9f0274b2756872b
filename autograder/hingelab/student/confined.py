"""Judges saved work with checks that may have come in a submission, and so are student code."""

from collections.abc import Sequence

from hingelab.checks.folder import practice_keys
from hingelab.checks.judge import judge
from hingelab.checks.verdicts import Verdict
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.session import Session
from hingelab.student.start import CHECK_FILES


def installed_twin(assignment: Assignment) -> Assignment | None:
    """The package's own copy of these checks, if it has the very same."""
    twin = shipped_assignments().get(assignment.id)
    if twin and all(
        (twin.folder / name).read_bytes() == (assignment.folder / name).read_bytes()
        for name in CHECK_FILES
    ):
        return twin
    return None


def judge_in(session: Session, assignment: Assignment, names: Sequence[str]) -> list[Verdict]:
    if not (twin := installed_twin(assignment)):
        raise UserError(f"The checks in {assignment.folder} are not the installed ones.")
    keys = practice_keys(twin)
    return [judge(keys[name], session.function(name), twin.points[name]) for name in names]
