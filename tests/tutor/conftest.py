import linecache
from itertools import count
from textwrap import dedent

import numpy as np
import pytest

from hingelab.checks.folder import practice_keys
from hingelab.checks.judge import judge
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.calls import live
from hingelab.tutor.locate import COULD_NOT_FOLLOW, locate

_cells = count()


class Notebook:
    """Runs cells as a kernel does, with their source in linecache."""

    def __init__(self, keys):
        self.keys, self.names = keys, {"np": np}

    def run(self, source):
        source, filename = dedent(source).strip("\n") + "\n", f"<test-cell-{next(_cells)}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        exec(compile(source, filename, "exec"), self.names)

    def judged(self, *cells):
        """The function that the last cell defines, its key and its verdict."""
        for cell in cells:
            self.run(cell)
        name = [name for name in self.keys if name in cells[-1].partition("(")[0].split()][-1]
        function, key = self.names[name], self.keys[name]
        return function, key, judge(key, live(function), 1)

    def located(self, *cells):
        verdict = locate(*self.judged(*cells))
        assert not verdict.note.startswith(COULD_NOT_FOLLOW)
        return verdict


@pytest.fixture(scope="session")
def keys():
    owners = shipped_assignments().values()
    return {name: key for each in owners for name, key in practice_keys(each).items()}


@pytest.fixture
def notebook(keys):
    return Notebook(keys)
