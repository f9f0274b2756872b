"""Courses of one or two exercises, made from text and proved in this process."""

from dataclasses import dataclass
from textwrap import dedent

import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_notebook

from hingelab.checks.judge import judge
from hingelab.checks.key import PRACTICE_SEED, dump_keys, load_keys
from hingelab.course.authoring.keys import make_keys
from hingelab.course.authoring.release import released_notebook
from hingelab.course.authoring.verify import audit
from hingelab.course.layout import Course
from hingelab.sandbox.calls import live

ID = "01_small"
POINTS = 10
IMPORTS = """\
import numpy as np
from hingelab.checks.exercise import CacheOf, Check, Exercise, normal
from hingelab.checks.losses import penalised_loss
"""


@dataclass
class SmallCourse:
    course: Course

    def keys(self, seed=PRACTICE_SEED):
        """As they come back from a file."""
        keys = make_keys(self.course, ID, seed)
        return load_keys(dump_keys(keys), {name: key.exercise for name, key in keys.items()})

    def prove(self):
        keys = make_keys(self.course, ID, PRACTICE_SEED)
        audit(self.course, ID, released_notebook(self.course, ID), keys)
        return self

    def write(self, path, text):
        (self.course.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.course.root / path).write_text(dedent(text))
        return self


def small_course(root, solutions, exercises, setup="import numpy as np", given=None, ids=None):
    """`solutions` maps each function's header, such as `f(x)`, to its body."""
    cells = [_cell("setup", setup, locked=True)]
    if given:
        cells.append(_cell("given", given, locked=True))
    for header, body in solutions.items():
        name = header.partition("(")[0]
        lines = ["### BEGIN SOLUTION", *dedent(body).strip().split("\n"), "### END SOLUTION"]
        code = "\n    ".join([f"def {header}:", *lines])
        cells.append(_cell((ids or {}).get(name, f"{name}_code"), code, solution=True))
        cells.append(_cell(name, f"check({name})", grade=True, locked=True, points=POINTS))
    small = SmallCourse(Course(root)).write(
        f"source/{ID}/exercises.py", IMPORTS + dedent(exercises)
    )
    nbformat.write(new_notebook(cells=cells), small.course.source(ID))
    return small


def _cell(grade_id, source, **grading):
    blank = {"grade": False, "locked": False, "solution": False, "task": False, "schema_version": 3}
    metadata = {"nbgrader": blank | grading | {"grade_id": grade_id}}
    return new_code_cell(source, id=grade_id, metadata=metadata)


def verdict_on(key, code):
    """For a student's code that defines the key's function."""
    namespace = {"np": np}
    exec(compile(dedent(code), "<student>", "exec"), namespace)
    return judge(key, live(namespace[key.name]), POINTS)
