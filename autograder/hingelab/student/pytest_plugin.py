"""Lets `pytest 02_svm.ipynb` run an assignment's checks.

Every pytest run in the environment loads this file, so it imports nothing more until it is needed.
"""

from pathlib import Path

import pytest


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".ipynb" or not _is_asked_for(file_path, parent.session):
        return None
    if b"hingelab" not in file_path.read_bytes() and not _has_checks(file_path.parent):
        return None
    from hingelab.student.pytest_items import collect_notebook

    return collect_notebook(file_path, parent)


def _is_asked_for(notebook: Path, session: pytest.Session) -> bool:
    """Named itself, or by an assignment's own folder. A search of a larger tree passes it by."""
    if session.isinitpath(notebook):
        return True
    return session.isinitpath(notebook.parent) and _has_checks(notebook.parent)


def _has_checks(folder: Path) -> bool:
    return (folder / "practice.key").is_file()
