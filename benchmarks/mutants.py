"""Mutates every reference solution mechanically, and judges each mutant with the real checks.

Run `python benchmarks/mutants.py`. It fails if a mutant passes that is not listed as equivalent.
"""

import sys

from hingelab.course.layout import Course
from support.mutants import EQUIVALENT, ROOT, judged, survivors


def main() -> int:
    results = judged(Course.at(ROOT))
    passed = survivors(results)
    for exercise, change in passed:
        print(f"{exercise}: {change}\n    {EQUIVALENT.get((exercise, change), 'NOT LISTED')}")
    unlisted = [each for each in passed if each not in EQUIVALENT]
    exercises = {mutant.exercise for mutant, _ in results}
    print(
        f"{len(results)} mutants of {len(exercises)} functions: {len(results) - len(passed)} "
        f"fail, {len(passed) - len(unlisted)} are equivalent, {len(unlisted)} pass unexplained."
    )
    return bool(unlisted)


if __name__ == "__main__":
    sys.exit(main())
