"""The course's secret seed, the grading key that is made from it, and digests of the checks."""

import hashlib
import secrets

from hingelab.checks.folder import exercises_of
from hingelab.checks.key import Keys, dump_keys, load_keys
from hingelab.course.authoring.keys import make_keys
from hingelab.course.authoring.stamps import STAMP_FILE, files_in
from hingelab.course.files import write_atomically
from hingelab.course.grading.records import digest
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.shipped import PACKAGE

# The parts of the engine that have no say in a grade.
BYSTANDERS = ("cli", "lesson", "shipped", "student", "tutor", "marking", "reports", "lms")


def seed_of(course: Course) -> int:
    """Made once and kept, so that a regrade repeats exactly."""
    if not course.seed.exists():
        write_atomically(course.seed, f"{secrets.randbelow(2**63) + 1}\n")
    text = course.seed.read_text().strip()
    if not text.isdecimal() or not 0 < int(text) < 2**64:
        raise UserError(f"{course.seed} is damaged. Restore it, or delete it to draw new inputs.")
    return int(text)


def scoring_digest(course: Course, assignment: Assignment) -> str:
    """Of what staff author that decides a score. Grades given under another are stale."""
    source = Assignment.read(course.source(assignment.id))
    references = [c.source for c in source.cells if c.kind == "code" and c.grading.get("solution")]
    side_files = {
        name: hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
        for name, data in files_in(source.folder).items()
        if name != f"{assignment.id}.ipynb"
    }
    return digest([source.setup, references, source.points, source.written_points, side_files])


def checks_digest(course: Course, assignment_id: str) -> str:
    """Of everything but the submission that can change a record, the engine included."""
    files = [course.released(assignment_id).with_name(STAMP_FILE)]
    for path in sorted(PACKAGE.rglob("*.py")):
        if not set(path.relative_to(PACKAGE).parts) & set(BYSTANDERS):
            files.append(path)
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
    return digest([seed_of(course), digests])


def grading_key(course: Course, assignment_id: str) -> bytes:
    folder = course.state / "keys" / assignment_id
    path = folder / f"{checks_digest(course, assignment_id)}.key"
    if not path.exists():
        key = dump_keys(make_keys(course, assignment_id, seed_of(course)))
        for outdated in folder.glob("*.key"):
            outdated.unlink()
        write_atomically(path, key)
    return path.read_bytes()


def grading_keys(course: Course, assignment: Assignment) -> Keys:
    return load_keys(grading_key(course, assignment.id), exercises_of(assignment))
