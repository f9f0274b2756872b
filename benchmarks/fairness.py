"""Shows that no grade depends on the secret seed.

Run `python benchmarks/fairness.py [SEEDS]`. On every seed, each reference solution and alternative
must pass, and each catalogued mistake must get the score and diagnosis of the practice seed.
"""

import sys

from hingelab.course.layout import Course
from support.fairness import ROOT, unfair


def main(count: int = 200) -> int:
    answers, varying = unfair(Course.at(ROOT), count)
    for label, each in varying.items():
        print(label, sorted(each))
    print(f"{answers} answers on {count} seeds and the practice seed: {len(varying)} vary.")
    return bool(varying)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
