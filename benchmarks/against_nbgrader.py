"""The class benchmark: one synthetic class, graded by hingelab and by stock nbgrader."""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from commands import CORES, Timed, graded_cells, stock_course, stock_scores, timed, verdict
from support.synthetic import copy_course, dumps, student, write_class


def compare(folder: Path, assignment: str, size: int) -> bool:
    notebooks = {f"s{number:04}": student(number, assignment) for number in range(size)}
    download = write_class(
        folder / "class", {n: dumps(nb) for n, nb in notebooks.items()}, assignment
    )

    def grade_afresh(number: int) -> Timed:
        course = copy_course(folder / f"course{number}")
        run = timed("hingelab", "grade", assignment, download, "--json", cwd=course)
        assert len(list(course.glob("feedback/*/*/*.html"))) == size
        return run

    # The machine's speed drifts from minute to minute, so ours are timed on both sides of theirs.
    runs = [grade_afresh(number) for number in range(3)]
    copies = [stock_course(folder / f"stock{n}", assignment, trimmed=True) for n in range(CORES)]
    for number, (name, notebook) in enumerate(notebooks.items()):
        home = copies[number % CORES] / "submitted" / name
        write_class(home, {assignment: dumps(graded_cells(notebook))}, assignment)

    def grade_share(root: Path) -> None:
        for step in ("autograde", "generate_feedback"):
            timed("nbgrader", step, assignment, cwd=root)

    started = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(grade_share, copies))
    seconds = time.perf_counter() - started
    for root in copies:  # Now and then a kernel finds its port taken. The second try is not timed.
        grade_share(root)
    assert len(list(folder.glob("stock*/feedback/*/*/*.html"))) == size

    runs += [grade_afresh(number) for number in range(3, 5)]
    ours = sorted(runs, key=lambda run: run.seconds)[2]
    theirs = {name: score for root in copies for name, score in stock_scores(root).items()}
    differing = {name: (s, theirs[name]) for name, s in ours.scores.items() if s != theirs[name]}
    print(f"{assignment}, {size} students: {ours.seconds:.1f} s against {seconds:.0f} s")
    print(f"  our five runs: {', '.join(f'{run.seconds:.1f} s' for run in runs)}")
    print(f"  scores that differ: {differing or 'none'}")
    target = 50 if assignment == "02_svm" else 20
    return verdict("  ratio", seconds / ours.seconds, "x", target, at_least=True) and not differing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=["02_svm"])
    parser.add_argument("--students", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        met = [compare(Path(scratch, each), each, options.students) for each in options.assignments]
    sys.exit(not all(met))
