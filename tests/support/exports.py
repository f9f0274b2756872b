"""Exports made-up standings into a gradebook, without grading anything."""

import csv
import io
import tempfile
from collections import namedtuple
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from hingelab.course.grading.deadlines import Lateness, Policy
from hingelab.course.grading.export import Standing
from hingelab.course.grading.store import collect
from hingelab.course.layout import Course
from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.export import Target, export
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from support import lms_samples

Filled = namedtuple("Filled", "data notes")
ASSIGNMENT = Assignment("02_svm", [Cell("markdown", "# 2. The multiclass hinge loss")], Path())


def standing(lms_id="1001", lms="canvas", name=None, **changes):
    """15 of 20 points, of which 12 of 16 are automatic."""
    origin = Origin(name or f"Student {lms_id[-3:]}", lms, lms_id)
    usual = Standing(lms_id, origin, "graded", {"a": 8, "b": 4}, {"why": 3}, 16, 4, Lateness())
    return replace(usual, **changes)


def fill(data, standings=None, automatic_only=False, root=None, extended=(), **options):
    policy = Policy(extensions=dict.fromkeys(extended, datetime(2030, 1, 1, tzinfo=timezone.utc)))
    target = None if data is None else Target(data, **options)
    with tempfile.TemporaryDirectory() as folder:
        course, standings = Course(root or Path(folder)), standings or [standing()]
        return Filled(*export(course, ASSIGNMENT, standings, policy, target, automatic_only))


def grades(filled, column, rows, separator=",", encoding="utf-8"):
    return [row[column] for row in table(filled.data.decode(encoding), separator)[-rows:]]


def collected(root, files):
    """Each submission's standing. It has as many points for `a` as its first file has bytes."""
    download = lms_samples.write_zip(root / "d.zip", files)
    return [
        standing(
            student=each.student,
            origin=each.origin,
            automatic={"a": next(each.folder.iterdir()).stat().st_size},
            written={},
        )
        for each in collect(root, "02_svm", download).submissions
    ]


def table(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def canvas(*titles, maximum="10.00"):
    header, points = ",".join(titles), f",{maximum}" * len(titles)
    return (
        f"Student,ID,Section,{header},SVM Current Score\nPoints Possible,,{points},(nur Lesen)\n"
        f"Student 001,1001,S{',' * len(titles)},0.00\n"
    ).encode()
