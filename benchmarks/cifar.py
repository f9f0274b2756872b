"""Runs the training notebook with DATA switched, and reports accuracy, time and peak memory."""

import json
from datetime import datetime
from pathlib import Path

import click
import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[1] / "source" / "05_training" / "05_training.ipynb"
SETTING = 'DATA = "digits"'
FEATURE_CELLS = ("data", "features-make", "features-search")
# The kernel measures itself, so that no short peak is missed. Linux counts ru_maxrss in KiB.
REPORT = """%%demo
import json, resource
usage = resource.getrusage(resource.RUSAGE_SELF)
print(json.dumps({
    "test_accuracy": test_accuracy,
    "peak_memory_gb": round(usage.ru_maxrss * 1024 / 1e9, 2),
    "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
}))
"""


def run_notebook(data: str) -> nbformat.NotebookNode:
    """The reference notebook, executed beside its siblings, whose losses it loads."""
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    (cell,) = (cell for cell in notebook.cells if SETTING in cell.source)
    cell.source = cell.source.replace(SETTING, f"DATA = {data!r}")
    notebook.cells.append(nbformat.v4.new_code_cell(REPORT))
    NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOK.parent}}).execute()
    return notebook


def seconds(cell: nbformat.NotebookNode) -> float:
    start, end = (
        datetime.fromisoformat(cell.metadata.execution[event].removesuffix("Z"))
        for event in ("iopub.status.busy", "iopub.status.idle")
    )
    return (end - start).total_seconds()


def summarise(notebook: nbformat.NotebookNode) -> dict[str, object]:
    times = {cell.id: seconds(cell) for cell in notebook.cells if cell.cell_type == "code"}
    return {
        **json.loads(notebook.cells[-1].outputs[0].text),
        "notebook_seconds": round(sum(times.values()), 1),
        "features_experiment_seconds": round(sum(times[name] for name in FEATURE_CELLS), 1),
        "slow_cells_seconds": {name: round(time, 1) for name, time in times.items() if time >= 1},
    }


@click.command(help=__doc__)
@click.argument("data")
@click.option("--save", type=click.Path(dir_okay=False), help="Keep the executed notebook here.")
def main(data: str, save: str | None) -> None:
    notebook = run_notebook(str(Path(data).resolve()) if Path(data).exists() else data)
    if save:
        nbformat.write(notebook, save)
    print(json.dumps(summarise(notebook), indent=2))


if __name__ == "__main__":
    main()
