"""The `%%demo` cell: a demonstration that uses a student's functions, and disturbs nothing."""

import builtins
import linecache
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stderr, redirect_stdout
from functools import cache, wraps
from itertools import count
from typing import Any

import numpy as np

from hingelab.lesson.notices import FirstLines, once_solved
from hingelab.lesson.results import as_array, expendable, tidy
from hingelab.lesson.style import use_style

Function = Callable[..., Any]
_cell_numbers = count(1)


def use_demos() -> None:
    """Teach this notebook the `%%demo` cell. The grader has no shell, and imports nothing more."""
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        _register(shell)


@cache  # so that running the set-up cell again keeps the demonstrations' variables
def _register(shell: Any) -> None:
    use_style()
    demonstrations = Demonstrations()

    def demo(_line: str, cell: str) -> None:
        """Run the cell among the other demonstrations' variables, apart from your own."""
        __tracebackhide__ = True
        demonstrations.run(cell, shell.user_ns)

    shell.register_magic_function(demo, "cell")


class Demonstrations:
    """One notebook's demonstrations, which share their variables with each other alone."""

    def __init__(self) -> None:
        # Python looks in `__builtins__` for the names that the demonstrations do not define.
        self._borrowed: dict[str, Any] = {}
        self.names: dict[str, Any] = {"__name__": "demo", "__builtins__": self._borrowed}
        self._printed = FirstLines(sys.stdout)

    def run(self, cell: str, notebook: Mapping[str, Any]) -> None:
        """Run a cell's code, which may read the notebook's names but cannot rebind them."""
        __tracebackhide__ = True
        self._borrowed.clear()
        self._borrowed.update({name: self._guarded(value) for name, value in notebook.items()})
        self._borrowed.update(vars(builtins))  # whatever the student's `sum` or `max` has become
        if getattr(notebook.get("check"), "__module__", "").startswith("hingelab."):
            self._borrowed["check"] = _no_check
        self._printed = FirstLines(sys.stdout)

        source, filename = "\n" + cell, f"<demo {next(_cell_numbers)}>"  # line 1 is `%%demo`
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        with once_solved():
            exec(compile(source, filename, "exec"), self.names)

    def _guarded(self, function: Any) -> Any:
        """A student's function, kept from changing data, flooding a cell or returning lists."""
        if not _is_function(function):
            return function

        @wraps(function)
        def guarded(*arguments: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            named = {name: _lent(each) for name, each in keywords.items()}
            with redirect_stdout(self._printed), redirect_stderr(self._printed), self._briefly():
                result = function(*map(_lent, arguments), **named)
            if _is_function(result):  # from `my_function`
                return self._guarded(result)
            return tidy(result, arguments)

        return guarded

    def _briefly(self) -> AbstractContextManager[object]:
        """Writing out whole arrays that nobody will see could take minutes."""
        return np.printoptions(threshold=0, edgeitems=1) if self._printed.is_cut else nullcontext()


def _no_check(*_arguments: Any, **_keywords: Any) -> None:
    print(
        "Not checked: nothing in a %%demo cell is graded. "
        "Put the function and its check in cells that do not begin with %%demo."
    )


def _is_function(value: Any) -> bool:
    return callable(value) and not isinstance(value, type)


def _lent(argument: Any) -> Any:
    """What a student's function gets. It may call a function back with lists for arrays."""
    if not _is_function(argument):
        return expendable(argument)

    @wraps(argument)
    def callback(*arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        named = {name: as_array(each) for name, each in keywords.items()}
        return argument(*map(as_array, arguments), **named)

    return callback
