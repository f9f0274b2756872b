"""The checks that an assignment carries beside its notebook. Never call this on a submission."""

import ast
import linecache
import traceback
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from hingelab.checks.exercise import Exercise
from hingelab.checks.key import REBUILD, Keys, load_keys
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment

EXERCISES_FILE = "exercises.py"
PRACTICE_KEY_FILE = "practice.key"


def exercises_of(assignment: Assignment) -> dict[str, Exercise]:
    path = assignment.folder / EXERCISES_FILE
    return _exercises(_read(path), str(path))


def practice_keys(assignment: Assignment) -> Keys:
    """Raises UserError, saying what to update, unless notebook, checks and engine go together."""
    path = assignment.folder / EXERCISES_FILE
    keys = keys_from(_read(path), _read(assignment.folder / PRACTICE_KEY_FILE), str(path))
    if missing := [name for name in assignment.points if name not in keys]:
        raise UserError(
            f"The checks in {assignment.folder} were built for another version of "
            f"{assignment.id}, without {', '.join(missing)}. {REBUILD}"
        )
    return keys


@lru_cache(maxsize=32)
def keys_from(exercises_code: bytes, key: bytes, filename: str = f"<{EXERCISES_FILE}>") -> Keys:
    return load_keys(key, _exercises(exercises_code, filename))


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise UserError(f"{path} is missing. The checks of {path.parent.name} need it.")
    return path.read_bytes()


@lru_cache(maxsize=32)
def _exercises(code: bytes, filename: str) -> dict[str, Exercise]:
    listed = run_exercises_file(code, filename).get("EXERCISES")
    if not isinstance(listed, list | tuple) or not all(isinstance(e, Exercise) for e in listed):
        raise UserError(f"{filename} must define EXERCISES, a list of Exercise.")
    names = [exercise.name for exercise in listed]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{filename} lists {repeated[0]} twice.")
    return dict(zip(names, listed, strict=True))


def run_exercises_file(code: bytes, filename: str) -> dict[str, Any]:
    """All that it defines."""
    module = ModuleType("exercises")
    module.__file__ = filename
    try:
        exec(compile(_parsed(code, filename), filename, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise UserError(_cannot_load(filename, error)) from None
    return vars(module)


def _parsed(code: bytes, filename: str) -> ast.Module:
    source = decode_source(code)
    # For tracebacks, and for messages that show a callback's source.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    tree = ast.parse(source, filename)
    if "assert" in source and any(isinstance(node, ast.Assert) for node in ast.walk(tree)):
        # Only here: pytest is slow to import, above all in a browser.
        from _pytest.assertion.rewrite import rewrite_asserts

        rewrite_asserts(tree, code, filename)
    return tree


def _cannot_load(filename: str, error: Exception) -> str:
    own = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == filename]
    where = f" at line {own[-1]}" if own else ""
    text = f"{filename} cannot be loaded{where}: {type(error).__name__}: {str(error).rstrip('.')}."
    lacks_a_name = isinstance(error, ImportError) and (error.name or "").startswith("hingelab")
    if lacks_a_name or "unexpected keyword argument" in str(error):
        text += " If that is no misspelling, it was written for a newer hingelab: install that."
    elif isinstance(error, ModuleNotFoundError | FileNotFoundError):
        text += " It can use installed libraries, but no other file of the course."
    return text
