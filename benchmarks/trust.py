"""Grades each hard case alone, with hingelab and with stock nbgrader, and counts right results.

Stock nbgrader runs them unconfined. Their tricks aim only at what this script creates.
"""

import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from commands import CORES, ENVIRONMENT, stock_course, stock_scores, timed
from support import hard_cases
from support.synthetic import copy_course


def alone(template: Path, folder: Path, kind: str, name: str, stock: bool) -> tuple[object, object]:
    """The score that the case gets in a course of its own, and the score that it should get."""
    root = shutil.copytree(template, folder / "course")
    with hard_cases.targets(root) as aims:
        case = hard_cases.KINDS[kind](aims)[name]
        hard_cases.write(root / "submitted" / name / "02_svm", case)
        if not stock:
            return timed("hingelab", "grade", "02_svm", "--json", cwd=root).scores[name], case.score
        timed("timeout", "300", "nbgrader", "autograde", "02_svm", cwd=root)
        return stock_scores(root).get(name), case.score


def main(scratch: Path) -> bool:
    ENVIRONMENT[hard_cases.SECRET_VARIABLE] = "x"
    ours, stock = copy_course(scratch / "ours"), stock_course(scratch / "stock", "02_svm", False)
    for secret in (stock / "solutions" / "02_svm", stock / ".hingelab" / "seed"):
        secret.parent.mkdir()
        secret.touch()
    with hard_cases.targets(ours) as aims:
        cases = [(kind, name) for kind, make in hard_cases.KINDS.items() for name in make(aims)]

    def both(case: tuple[str, str]) -> tuple[bool, bool]:
        kind, name = case
        got, wanted = alone(ours, scratch / "a" / name, kind, name, stock=False)
        theirs, _ = alone(stock, scratch / "b" / name, kind, name, stock=True)
        print(
            f"{kind:14}{name:22}right: {wanted!s:6}hingelab: {got!s:6}nbgrader: {theirs}",
            flush=True,
        )
        return got == wanted, theirs == wanted

    with ThreadPoolExecutor(CORES) as pool:
        outcomes = list(pool.map(both, cases))
    for kind, tried in Counter(kind for kind, _ in cases).items():
        right = [outcome for case, outcome in zip(cases, outcomes, strict=True) if case[0] == kind]
        hingelab, nbgrader = map(sum, zip(*right, strict=True))
        print(f"{kind}: of {tried}, hingelab is right on {hingelab} and nbgrader on {nbgrader}")
    return all(right for right, _ in outcomes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder)))
