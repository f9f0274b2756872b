"""The course's secret seed, and the grading key that is made from it."""

import hashlib
import secrets

from hingelab.checks.folder import EXERCISES_FILE
from hingelab.checks.key import dump_keys
from hingelab.course.authoring.keys import make_keys
from hingelab.course.files import write_atomically
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.shipped import PACKAGE


def seed_of(course: Course) -> int:
    """Made once and kept, so that a regrade repeats exactly."""
    if not course.seed.exists():
        write_atomically(course.seed, f"{secrets.randbelow(2**63) + 1}\n")
    text = course.seed.read_text().strip()
    if not text.isdecimal() or not 0 < int(text) < 2**64:
        raise UserError(f"{course.seed} is damaged. Restore it, or delete it to draw new inputs.")
    return int(text)


def checks_digest(course: Course, assignment_id: str) -> str:
    """Of everything but the submission that can change a grade."""
    files = [
        course.source(assignment_id),
        course.released(assignment_id),
        course.released(assignment_id).with_name(EXERCISES_FILE),
        *course.root.glob("solutions/mistakes/*.py"),
        *PACKAGE.glob("checks/**/*.py"),
        *PACKAGE.glob("sandbox/**/*.py"),
        *PACKAGE.glob("notebooks/*.py"),
        PACKAGE / "course/nbgrader/autograded.py",
        PACKAGE / "course/authoring/keys.py",
    ]
    digests = sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)
    return hashlib.sha256(f"{seed_of(course)} {digests}".encode()).hexdigest()


def grading_key(course: Course, assignment_id: str) -> bytes:
    folder = course.state / "keys" / assignment_id
    path = folder / checks_digest(course, assignment_id)
    if not path.exists():
        for outdated in folder.glob("*"):
            outdated.unlink()
        write_atomically(path, dump_keys(make_keys(course, assignment_id, seed_of(course))))
    return path.read_bytes()
