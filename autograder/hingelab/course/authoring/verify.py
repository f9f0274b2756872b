"""The build's proof: right answers pass, stubs score nothing, and each mistake gets its name."""

from collections.abc import Iterator

from hingelab.checks.key import Keys
from hingelab.checks.runner import Judge, with_judge
from hingelab.course.authoring.keys import definitions, mistakes, references
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells
from hingelab.sandbox.calls import live
from hingelab.sandbox.loader import Loaded, Program


def audit(course: Course, assignment_id: str, released: bytes, keys: Keys) -> None:
    assignment = Assignment(
        assignment_id, read_cells(released), course.source(assignment_id).parent
    )
    if problems := with_judge(lambda judge: list(_problems(course, assignment, keys, judge))):
        raise UserError("\n".join([f"The checks of {assignment_id} do not hold:", *problems]))


def _problems(course: Course, assignment: Assignment, keys: Keys, judge: Judge) -> Iterator[str]:
    stubs = Loaded(Program.of(assignment, assignment.cells))
    stubs.run()
    tests = {cell.id: cell.source.strip() for cell in assignment.cells}
    alternatives, catalogue = list(definitions(course, "alternatives")), mistakes(course)
    for name, reference in references(course, assignment.id).items():
        key, points = keys[name], assignment.points[name]
        if not key.exercise.hints:
            yield f"- {name} has no hints."
        if tests[name] != f"check({name})":
            yield f"- The test cell {name} should hold check({name}) and nothing else."
        stub = stubs.namespace.get(name, lambda *_: None)
        if judge(key, live(stub), points).status != "not_attempted":
            yield f"- The stub of {name} is not blank. Are its solution markers in place?"
        styles = [(style, f) for style, f in alternatives if style.startswith(f"{name}__")]
        for style, function in [("The reference", reference), *styles]:
            verdict = judge(key, live(function), points)
            if verdict.status != "passed":
                yield f"- {style} should pass.\n{verdict.as_text()}"
        for mistake in catalogue:
            if mistake.applies_to(key.exercise):
                verdict = judge(key, live(mistake.made_in(reference)), points)
                if verdict.diagnoses != [mistake.diagnosis] or (points and verdict.score == points):
                    label = mistake.wrong.__name__
                    yield f"- {label} should lose points, with its own name.\n{verdict.as_text()}"
