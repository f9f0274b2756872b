import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from hingelab.notebooks.shipped import shipped_assignments
from hingelab.student import earlier_work, kernel, notebook
from hingelab.student.start import copy_assignment


@pytest.fixture
def folder(tmp_path):
    """As `hingelab start` lays it out."""
    folder = tmp_path / "my cöurse (1)"
    for assignment in shipped_assignments().values():
        copy_assignment(assignment, folder)
    return folder


@pytest.fixture
def run_cell(capsys, monkeypatch):
    """Runs a cell in a new IPython, and gives what it showed, on one line."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))

    def run(code):
        shell.run_cell(code, store_history=True)
        return " ".join(capsys.readouterr().out.split())

    run("import numpy as np\nfrom hingelab import *")
    yield run
    InteractiveShell.clear_instance()
    for remembered in (kernel.last_checked, notebook._hints_given, notebook._versions_compared):
        remembered.clear()
    earlier_work._told.clear()
