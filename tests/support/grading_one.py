"""Scores one synthetic notebook of 02_svm on the practice key, without a course around it."""

from hypothesis import settings

from hingelab.archives import File
from hingelab.checks.folder import practice_keys
from hingelab.checks.submission import score, score_here
from hingelab.checks.work import find_work
from hingelab.notebooks.assignment import Assignment
from support.synthetic import ROOT, dumps

SVM = Assignment.read(ROOT / "assignments" / "02_svm" / "02_svm.ipynb")
KEYS = practice_keys(SVM)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def as_files(contents):
    return [File(name, len(data), lambda data=data: data) for name, data in contents.items()]


def work_of(notebook, beside=None):
    return find_work(as_files({"a.ipynb": dumps(notebook), **(beside or {})}), SVM, [])


def graded(notebook, launcher, beside=None):
    return score("a", work_of(notebook, beside), SVM, KEYS, launcher)


def scored_here(notebook, folder):
    return score_here("a", work_of(notebook), SVM, KEYS, folder)
