"""The checks that an assignment carries beside its notebook. Never call this on a submission."""

from functools import cache
from types import ModuleType

from hingelab.checks.exercise import Exercise
from hingelab.checks.key import Keys, load_keys
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment

EXERCISES_FILE = "exercises.py"
PRACTICE_KEY_FILE = "practice.key"


def exercises_of(assignment: Assignment) -> dict[str, Exercise]:
    path = assignment.folder / EXERCISES_FILE
    if not path.is_file():
        raise UserError(f"{path} is missing. It lists the exercises of {assignment.id}.")
    return _exercises(path.read_bytes(), str(path))


def practice_keys(assignment: Assignment) -> Keys:
    data = (assignment.folder / PRACTICE_KEY_FILE).read_bytes()
    return load_keys(data, exercises_of(assignment))


def keys_from(exercises_code: bytes, key: bytes) -> Keys:
    return load_keys(key, _exercises(exercises_code, EXERCISES_FILE))


@cache
def _exercises(code: bytes, filename: str) -> dict[str, Exercise]:
    module = ModuleType("exercises")
    exec(compile(code, filename, "exec"), vars(module))
    return {exercise.name: exercise for exercise in module.EXERCISES}
