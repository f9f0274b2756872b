"""What the tests of the student's side share."""

import json
import os
import shutil

from support.synthetic import ROOT, cell, dumps, solved

IDS = sorted(path.name for path in (ROOT / "assignments").iterdir())
HALF = ("2 * reg * W", "reg * W")


def reference(name, assignment="02_svm"):
    return cell(solved(assignment), f"{name}_code")["source"]


def save(path, notebook, minutes_ago=0):
    path.write_bytes(dumps(notebook))
    time = path.stat().st_mtime - 60 * minutes_ago
    os.utime(path, (time, time))
    return path


def customised(target, assignment="02_svm"):
    """An instructor's release, whose first exercise is worth 7."""
    shutil.copytree(ROOT / "assignments" / assignment, target)
    outline = json.loads((target / "outline.json").read_text())
    first = next(c for c in outline["given"] if c["source"].startswith("check("))
    first["metadata"]["nbgrader"]["points"] = 7
    (target / "outline.json").write_text(json.dumps(outline))
    return target
