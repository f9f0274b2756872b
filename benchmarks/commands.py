"""Runs and times hingelab and stock nbgrader as whole processes."""

import compileall
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hingelab.notebooks.shipped import PACKAGE
from support.synthetic import ROOT, Notebook

CORES = len(os.sched_getaffinity(0))
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
# As pip does on installing, and has done for nbgrader. A checkout may have no bytecode.
compileall.compile_dir(PACKAGE, quiet=1)


@dataclass(frozen=True)
class Timed:
    seconds: float
    output: str
    megabytes: float

    @property
    def scores(self) -> dict[str, float | None]:
        return {each["id"]: each["score"] for each in json.loads(self.output)["submissions"]}


def timed(*command: object, cwd: Path, memory: bool = False) -> Timed:
    """With `memory`, also the peak of all its processes together, counting shared pages once."""
    log = cwd / "output.log"
    with log.open("w") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=ENVIRONMENT,
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        while memory and process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            time.sleep(0.5)
        process.communicate()
    return Timed(time.perf_counter() - started, log.read_text(), peak / 1e6)


def graded_cells(notebook: Notebook) -> Notebook:
    """Only the set-up, solution and test cells, so that nbgrader runs no more than hingelab."""
    return notebook | {"cells": [c for c in notebook["cells"] if "nbgrader" in c["metadata"]]}


def stock_course(root: Path, assignment: str, trimmed: bool) -> Path:
    """A course with none of hingelab's configuration."""
    shutil.copytree(ROOT / "source" / assignment, root / "source" / assignment)
    source = root / "source" / assignment / f"{assignment}.ipynb"
    if trimmed:
        source.write_text(json.dumps(graded_cells(json.loads(source.read_text()))))
    timed("nbgrader", "generate_assignment", assignment, cwd=root)
    return root


def stock_scores(root: Path) -> dict[str, float]:
    """The points of the test cells, with any manual score in their place."""
    with closing(sqlite3.connect(root / "gradebook.db")) as gradebook:
        rows = gradebook.execute("""
            SELECT student_id, round(total(coalesce(manual_score, auto_score)), 2) FROM grade
            JOIN grade_cells ON grade_cells.id = cell_id AND cell_type = 'code'
            JOIN submitted_notebook AS notebook ON notebook.id = grade.notebook_id
            JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
            GROUP BY student_id""")
        return dict(rows)


def verdict(name: str, figure: float, unit: str, target: float, at_least: bool = False) -> bool:
    met = figure >= target if at_least else figure <= target
    print(
        f"{name}: {figure:.3g}{unit} (target {target:g}{unit}){'' if met else '  MISSED'}",
        flush=True,
    )
    return met
