"""Shows that no grade depends on the secret seed."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from hingelab.checks.judge import judge
from hingelab.checks.key import PRACTICE_SEED
from hingelab.course.authoring.keys import make_keys
from hingelab.course.authoring.references import definitions, mistakes, references
from hingelab.course.layout import Course
from hingelab.sandbox.calls import live

ROOT = Path(__file__).resolve().parents[2]
POINTS = 100

Grade = tuple[float, tuple[str, ...]]
FULL_MARKS: Grade = (POINTS, ())


def seeds(count: int) -> list[int]:
    """Repeatable, and spread over all 64 bits."""
    return [(number + 1) * 0x9E3779B97F4A7C15 % 2**64 for number in range(count)]


def grades(course: Course, seed: int) -> Iterator[tuple[str, bool, Grade]]:
    """For each answer: its name, whether it is a right one, and its grade."""
    catalogue, alternatives = mistakes(course), list(definitions(course, "alternatives"))
    for assignment_id in course.assignment_ids():
        keys = make_keys(course, assignment_id, seed)
        for name, reference in references(course, assignment_id).items():
            answers = [("reference", True, reference)]
            answers += [
                (style, True, f) for style, f in alternatives if style.startswith(f"{name}__")
            ]
            answers += [
                (f"{mistake.wrong.__name__} (no. {number})", False, mistake.made_in(reference))
                for number, mistake in enumerate(catalogue)
                if mistake.applies_to(keys[name].exercise)
            ]
            for label, is_right, function in answers:
                verdict = judge(keys[name], live(function, limited=False), POINTS)
                yield f"{name}: {label}", is_right, (verdict.score, tuple(verdict.diagnoses))


def unfair(course: Course, count: int) -> tuple[int, dict[str, set[Grade]]]:
    """How many answers were judged, and the grades of each that had more than its one due grade."""
    seen: dict[str, set[Grade]] = defaultdict(set)
    for seed in [PRACTICE_SEED, *seeds(count)]:
        for label, is_right, grade in grades(course, seed):
            seen[label] |= {grade, FULL_MARKS} if is_right else {grade}
    return len(seen), {label: each for label, each in seen.items() if len(each) > 1}
