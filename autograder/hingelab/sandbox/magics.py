"""IPython's magics that can define a name. The rest, such as `%pip` and `!ls`, do nothing."""

import importlib
import os
import runpy
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

PYLAB = "import numpy, matplotlib\nfrom matplotlib.pylab import *\nfrom numpy import *"


class Shell:
    """What `get_ipython()` gives to loaded code."""

    def __init__(self, namespace: dict[str, Any], may_write: bool) -> None:
        self._namespace, self._may_write = namespace, may_write

    def run_line_magic(self, magic: str, line: str) -> Any:
        if magic == "time":
            caller = sys._getframe(1)
            try:
                code = compile(line.strip(), "<timed>", "eval")
            except SyntaxError:
                code = compile(line.strip(), "<timed>", "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if magic == "run":
            name = next(word for word in shlex.split(line) if not word.startswith("-"))
            names = runpy.run_path(name.removesuffix(".py") + ".py", self._namespace, "__main__")
            self._namespace.update({k: v for k, v in names.items() if not k.startswith("__")})
        elif magic == "env" and len(words := line.replace("=", " ", 1).split(maxsplit=1)) == 2:
            os.environ[words[0]] = words[1]
        elif magic == "pylab":
            exec(PYLAB, self._namespace)
        return None

    def run_cell_magic(self, magic: str, line: str, body: str) -> None:
        if magic in ("time", "capture", "prun"):  # as a notebook's export to .py has them
            exec(body, self._namespace)
        elif magic in ("writefile", "file") and self._may_write:
            *options, name = shlex.split(line)
            mode = "a" if {"-a", "--append"} & set(options) else "w"
            path = Path(name)
            if path.is_absolute():  # such as Colab's /content, which is the notebook's folder
                path = Path(path.name)
            with path.open(mode, encoding="utf-8") as file:
                file.write(body)
            importlib.invalidate_caches()

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None
