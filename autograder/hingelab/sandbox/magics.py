"""IPython's magics that supply a name or a file. The rest, such as `%pip` and `!ls`, do nothing."""

import importlib
import os
import re
import runpy
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from timeit import timeit
from types import SimpleNamespace
from typing import Any

PYLAB = "import numpy, matplotlib\nfrom matplotlib.pylab import *\nfrom numpy import *"
TIMEIT_WITH_RESULT = re.compile(r"(?:-\w+ +(?:\d+ +)?)*-q?oq? +(?:-\w+ +(?:\d+ +)?)*(.*)")


class Shell:
    """What `get_ipython()` gives to loaded code."""

    def __init__(self, namespace: dict[str, Any], may_write: bool) -> None:
        self._namespace, self._may_write = namespace, may_write
        self._reloads, self._home = False, Path.cwd()

    def run_line_magic(self, magic: str, line: str) -> Any:
        if magic == "time":
            caller = sys._getframe(1)
            try:
                code = compile(line.strip(), "<timed>", "eval")
            except SyntaxError:
                code = compile(line.strip(), "<timed>", "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if magic == "timeit" and (timed := TIMEIT_WITH_RESULT.fullmatch(line.strip())):
            seconds = timeit(timed[1], number=1, globals=self._namespace)
            return SimpleNamespace(best=seconds, worst=seconds, average=seconds, stdev=0.0)
        if magic == "run":
            name = next(word for word in shlex.split(line) if not word.startswith("-"))
            names = runpy.run_path(name.removesuffix(".py") + ".py", self._namespace, "__main__")
            self._namespace.update({k: v for k, v in names.items() if not k.startswith("__")})
        elif magic == "env" and len(words := line.replace("=", " ", 1).split(maxsplit=1)) == 2:
            os.environ[words[0]] = words[1]
        elif magic == "pylab":
            exec(PYLAB, self._namespace)
        elif magic == "cd":
            folder = Path(line.removeprefix("-q ").strip(" '\"")).resolve()
            if folder.is_relative_to(self._home) and folder.is_dir():  # any other is not handed in
                os.chdir(folder)
        elif magic == "mkdir":
            self.system(f"mkdir {line}")
        elif magic == "autoreload":
            self._reloads = line.strip() not in ("0", "off")
        return None

    def system(self, command: str) -> None:
        program, _, arguments = command.strip().partition(" ")
        if program == "mkdir" and self._may_write:
            for name in shlex.split(arguments):
                if not name.startswith("-"):
                    with suppress(OSError):  # a shell's failure does not stop a cell
                        Path(name).mkdir(parents=True, exist_ok=True)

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
            if self._reloads and path.stem in sys.modules:
                importlib.reload(sys.modules[path.stem])

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None
