"""Everything else that users wait for, against its target."""

import sys
import tempfile
import timeit
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np

from commands import CORES, timed, verdict
from hingelab import check
from hingelab.course.authoring.keys import mistakes, references
from hingelab.course.layout import Course
from hingelab.sandbox import limits
from support.synthetic import ROOT, Notebook, cell, copy_course, dumps, student, write_class

COURSE = Course.at(ROOT)
FIRST = 10_000  # other students than the class benchmark's


def grade(folder: Path, notebooks: list[Notebook], memory: bool = False) -> tuple[float, float]:
    write_class(folder / "class", {f"s{n:04}": dumps(each) for n, each in enumerate(notebooks)})
    if not (folder / "course").exists():
        copy_course(folder / "course")
    command = ["hingelab", "grade", "02_svm", folder / "class", "--json"]
    run = timed(*command, cwd=folder / "course", memory=memory)
    assert len(run.scores) == len(notebooks) and None not in run.scores.values()
    return run.seconds, run.megabytes


def classes(scratch: Path) -> list[bool]:
    def students(count: int) -> list[Notebook]:
        return [student(FIRST + number) for number in range(count)]

    def with_outputs(megabytes: int) -> list[Notebook]:
        notebooks = students(200)
        output = {"output_type": "display_data", "data": {"image/png": "A" * megabytes * 10**6}}
        for notebook in notebooks:
            cell(notebook, "setup")["outputs"] = [output]
        return notebooks

    small, _ = grade(scratch / "10", students(10))
    plain, _ = grade(scratch / "200", students(200))
    again, _ = grade(scratch / "200", students(201))
    large, memory = grade(scratch / "2000", students(2000), memory=True)
    export = timed("hingelab", "export", "02_svm", cwd=scratch / "2000" / "course").seconds
    five, ten = (grade(scratch / f"{size}mb", with_outputs(size))[0] for size in (5, 10))
    looping = students(200)
    for number in range(0, 200, 20):
        cell(looping[number], "svm_loss_naive_code")["source"] = LOOP
    loops, _ = grade(scratch / "loops", looping)
    print(
        f"200: {plain:.1f} s; 2,000: {large:.0f} s; "
        f"with 5 and 10 MB of outputs: {five:.1f} s and {ten:.1f} s; with 10 loops: {loops:.1f} s"
    )
    return [
        verdict("A class of ten, in a fresh course", small, " s", 1.2),
        verdict("Time each, 2,000 against 200", large / 10 / plain, "x", 1.2),
        verdict("Memory for 2,000", memory, " MB", 1000),
        verdict("Extra time, 10 MB against 5 MB", (ten - plain) / (five - plain), "x", 2.5),
        verdict(
            "Extra time for loops, against their limit",
            (loops - plain) / (10 * limits.EXERCISE_SECONDS / CORES),
            "x",
            1.2,
        ),
        verdict("One new among 200", again, " s", 1.5),
        verdict("export for 2,000", export, " s", 5),
    ]


LOOP = "def svm_loss_naive(W, X, y, reg):\n    while True: pass"


def students_side(scratch: Path) -> list[bool]:
    def best(*command: object) -> float:
        return min(timed(*command, cwd=scratch).seconds for _ in range(5))

    slowest = 0.0
    for assignment in COURSE.assignment_ids():
        for name, right in references(COURSE, assignment).items():
            wrong = [m.made_in(right) for m in mistakes(COURSE) if name in m.targets][:2]
            for function in (right, *wrong, lambda *arguments: 1 / 0):
                with redirect_stdout(StringIO()):
                    namespace = {"check": check, name: function}
                    slowest = max(
                        slowest, timeit.timeit(partial(eval, f"check({name})", namespace), number=1)
                    )
    notebook = max(best("hingelab", "check", COURSE.solved(a)) for a in COURSE.assignment_ids())
    libraries = "import numpy, matplotlib.pyplot, IPython"
    imports = [
        best(sys.executable, "-c", f"{libraries}; {more}")
        for more in ("", "from hingelab import check")
    ]
    return [
        verdict("Slowest check(fn), the first included", slowest, " s", 0.3),
        verdict("hingelab check, slowest notebook", notebook, " s", 1.5),
        verdict("from hingelab import check, in a kernel", imports[1] - imports[0], " s", 0.2),
        verdict("--help", best("hingelab", "--help"), " s", 0.3),
    ]


def losses() -> list[bool]:
    rng = np.random.default_rng(0)
    X, W = rng.standard_normal((500, 3073)), 1e-3 * rng.standard_normal((3073, 10))
    y = rng.integers(10, size=500)
    solved = references(COURSE, "02_svm") | references(COURSE, "04_softmax")
    products = min(timeit.repeat(lambda: X.T @ (X @ W), number=20))
    return [
        verdict(
            f"{name} against its two products",
            min(timeit.repeat(partial(solved[name], W, X, y, 0.1), number=20)) / products,
            "x",
            1.3,
        )
        for name in ("svm_loss_vectorized", "squared_hinge_loss", "softmax_loss_vectorized")
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not all([*students_side(Path(folder)), *losses(), *classes(Path(folder))]))
