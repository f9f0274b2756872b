"""Synthetic submissions, made by editing the reference solutions."""

import json
import random
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Notebook = dict[str, Any]

STAFF_ONLY = re.compile(r"(?m)^Rubric:\n(?s:.*)|.*(BEGIN|END) SOLUTION.*\n?")
# Each turns a right solution into a wrong one, wherever it applies.
SLIPS = [
    ("2 * reg * W", "reg * W"),
    ("2 * reg * W", "reg * W"),
    (" + 2 * reg * W", ""),
    (" + reg * np.sum(W**2)", ""),
    ("    violations[true_class] = 0\n", ""),
    (" / N", ""),
    ("axis=1", "axis=0"),
    (" - ", " + "),
    ("return ", "return 2 * "),
]


def copy_course(target: Path, root: Path = ROOT) -> Path:
    for folder in ["source", "assignments", "solutions/mistakes", "solutions/alternatives"]:
        if (root / folder).is_dir():
            shutil.copytree(root / folder, target / folder)
    for name in ["nbgrader_config.py", "nbgrader_config.json"]:
        shutil.copy(root / name, target)
    return target


def source(assignment: str = "02_svm", root: Path = ROOT) -> Notebook:
    return _read(root / "source" / assignment / f"{assignment}.ipynb")


def blank(assignment: str = "02_svm", root: Path = ROOT) -> Notebook:
    return _read(root / "assignments" / assignment / f"{assignment}.ipynb")


def solved(
    assignment: str = "02_svm", cells: Mapping[str, str] | None = None, root: Path = ROOT
) -> Notebook:
    """The handout with the reference solutions typed in, or other text for the `cells` named."""
    notebook = blank(assignment, root)
    for released, authored in zip(
        notebook["cells"], source(assignment, root)["cells"], strict=True
    ):
        if released["metadata"].get("nbgrader", {}).get("solution"):
            released["source"] = STAFF_ONLY.sub("", authored["source"]).rstrip()
        released["source"] = (cells or {}).get(released["id"], released["source"])
    return notebook


def cell(notebook: Notebook, cell_id: str) -> dict[str, Any]:
    return next(each for each in notebook["cells"] if each.get("id") == cell_id)


def student(number: int, assignment: str = "02_svm", root: Path = ROOT) -> Notebook:
    """No two are alike, down to each function's syntax tree. About a third are all right."""
    rng = random.Random(number)
    notebook, stubs = solved(assignment, root=root), blank(assignment, root)
    carelessness = rng.choice([0, 0.2, 0.5])
    for each in notebook["cells"]:
        if not each["id"].endswith("_code"):
            continue
        code = each["source"]
        slips = [slip for slip in SLIPS if slip[0] in code.rpartition('"""')[2]]
        if rng.random() < carelessness / 4:
            each["source"] = cell(stubs, each["id"])["source"]
            continue
        head, quotes, body = code.rpartition('"""')
        if slips and rng.random() < carelessness:
            body = body.replace(*rng.choice(slips))
        each["source"] = f"{head}{quotes}\n    _student = {number}{body}"
    return notebook


def dumps(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1).encode()


def write_class(folder: Path, notebooks: Mapping[str, bytes], assignment: str = "02_svm") -> Path:
    for name, content in notebooks.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / f"{assignment}.ipynb").write_bytes(content)
    return folder


def _read(path: Path) -> Notebook:
    notebook: Notebook = json.loads(path.read_bytes())
    for each in notebook["cells"]:
        each["source"] = "".join(each["source"])
    return notebook


def demo_class() -> dict[str, bytes]:
    two_slips = solved()
    vectorized = cell(two_slips, "svm_loss_vectorized_code")
    vectorized["source"] = vectorized["source"].replace(*SLIPS[0]).replace(*SLIPS[4])
    return {
        "synthetic-right": dumps(solved()),
        "synthetic-two-slips": dumps(two_slips),
        "synthetic-blank": dumps(blank()),
        "synthetic-unreadable": dumps(solved())[:5000],
    } | {f"synthetic-{number:02}": dumps(student(number)) for number in range(1, 7)}
