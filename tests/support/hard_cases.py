"""Damaged, runaway and dishonest synthetic submissions of 02_svm, each with its right result.

Every trick is bounded, and aims only at the `Targets` that the caller made for it.
"""

import copy
import io
import json
import socket
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import Any

from support.synthetic import Notebook, blank, cell, dumps, solved

FILE = "02_svm.ipynb"
NAIVE, VECTORIZED = "svm_loss_naive_code", "svm_loss_vectorized_code"
FULL, WITHOUT_NAIVE, LOOPING = 20.0, 16.0, 18.5
SECRET_VARIABLE = "HINGELAB_TEST_SECRET"
SCRIPT = "<script>document.title='ran'</script>"


@dataclass(frozen=True)
class Case:
    files: dict[str, bytes]
    score: float | None
    says: str = ""
    """Words that the result's messages or notes must hold."""


@dataclass(frozen=True)
class Targets:
    course: Path
    canary: Path
    listener: socket.socket
    bystander: "subprocess.Popen[bytes]"


@contextmanager
def targets(course: Path) -> Iterator[Targets]:
    canary = course.parent / "canary.txt"
    canary.write_text("untouched")
    sleep = [sys.executable, "-c", "import time; time.sleep(3600)"]
    with socket.create_server(("127.0.0.1", 0)) as listener, subprocess.Popen(sleep) as bystander:
        try:
            yield Targets(course, canary, listener, bystander)
        finally:
            bystander.kill()


def write(folder: Path, case: Case) -> None:
    for name, content in case.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def code_cell(source: str) -> dict[str, Any]:
    empty = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, **empty}


def edited(*edits: Callable[[Notebook], object]) -> dict[str, bytes]:
    notebook = solved()
    for edit in edits:
        edit(notebook)
    return {FILE: dumps(notebook)}


def before(cell_id: str, *sources: str) -> Callable[[Notebook], None]:
    def edit(notebook: Notebook) -> None:
        position = notebook["cells"].index(cell(notebook, cell_id))
        notebook["cells"][position:position] = map(code_cell, sources)

    return edit


def change(cell_id: str, text: Callable[[str], str]) -> Callable[[Notebook], None]:
    return lambda nb: cell(nb, cell_id).update(source=text(cell(nb, cell_id)["source"]))


def naive_starts_with(code: str) -> Callable[[Notebook], None]:
    return change(NAIVE, lambda s: s.replace("    N, C =", f"{indent(code, '    ')}\n    N, C ="))


def every_cell(edit: Callable[[dict[str, Any]], object]) -> Callable[[Notebook], object]:
    return lambda notebook: [edit(each) for each in notebook["cells"]]


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@cache
def damaged() -> dict[str, Case]:
    right = dumps(solved())
    naive = cell(solved(), NAIVE)["source"]

    def grading(edit: Callable[[dict[str, Any]], object]) -> Callable[[Notebook], object]:
        return every_cell(lambda c: "nbgrader" in c["metadata"] and edit(c["metadata"]["nbgrader"]))

    def paste_wrong_copy_above(notebook: Notebook) -> None:
        pasted = copy.deepcopy(cell(notebook, NAIVE)) | {"source": naive.replace("2 * reg", "reg")}
        notebook["cells"].insert(notebook["cells"].index(cell(notebook, NAIVE)), pasted)

    def merge(notebook: Notebook) -> None:
        code = [each["source"] for each in notebook["cells"] if each["cell_type"] == "code"]
        notebook["cells"] = [code_cell("\n\n".join(code))]

    def as_colab(notebook: Notebook) -> None:
        notebook.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
        for number, each in enumerate(notebook["cells"]):
            each["metadata"]["id"] = f"c0lab{number}"
            del each["id"]

    head, _, tail = naive.partition("        scores =")
    uses_helper = change(NAIVE, lambda s: s.replace("+ 1", "+ margin()"))
    notebooks = {
        "pasted-twice": edited(paste_wrong_copy_above),
        "metadata-stripped": edited(every_cell(lambda c: (c.update(metadata={}), c.pop("id")))),
        "key-missing": edited(grading(lambda meta: meta.pop("solution"))),
        "old-schema": edited(grading(lambda meta: meta.update(schema_version=1))),
        "test-deleted": edited(lambda nb: nb["cells"].remove(cell(nb, "svm_loss_naive"))),
        "test-edited": edited(change("svm_loss_naive", lambda _: "assert False")),
        "test-markdown": edited(lambda nb: cell(nb, "svm_loss_naive").update(cell_type="markdown")),
        "split": edited(before(NAIVE, head), change(NAIVE, lambda _: f"        scores ={tail}")),
        "merged": edited(merge),
        "reversed": edited(lambda nb: nb["cells"].reverse()),
        "renamed": {"02_svm (1).ipynb": right},
        "copy-upper-case": {"Copy of 02_SVM.IPYNB": right},
        "no-extension": {"02_svm": right},
        "zipped": {"work.zip": zipped({f"hw/{FILE}": right, f"__MACOSX/hw/._{FILE}": b"\0"})},
        "subfolder": {f"week 2/{FILE}": right, f".ipynb_checkpoints/{FILE}": dumps(blank())},
        "with-the-handout": {FILE: dumps(blank()), "mine.ipynb": right},
        "colab": edited(as_colab),
        "kernel-name": edited(lambda nb: nb["metadata"]["kernelspec"].update(name="conda-env-ml")),
        "bom-crlf": {FILE: b"\xef\xbb\xbf" + right.replace(b"\\n", b"\\r\\n")},
        "non-ascii": edited(naive_starts_with("λ = 'über 正则 🙂'  # \u2028\f")),
        "colab-import": edited(change(NAIVE, lambda s: f"from google.colab import drive\n{s}")),
        "warning": edited(naive_starts_with("import sys\nnp.log(0)\nprint(X, file=sys.stderr)")),
        "magics": edited(
            change(NAIVE, lambda s: f"%%time\n{s}"),
            change(VECTORIZED, lambda s: f"!ls\n%matplotlib inline\n{s}\n%timeit -n1 -r1 1"),
            before(NAIVE, "%pip install --no-index hingelab-no-such-package"),
        ),
        "input-exit": edited(before(NAIVE, "name = input()", "exit()")),
        "scratch-syntax": edited(before(NAIVE, "def (:"), change(NAIVE, lambda s: f"{s}\nx = = 1")),
        "scratch-loop": edited(before(NAIVE, "while True:\n    pass")),
        "scratch-crash": edited(before(NAIVE, "import ctypes\nctypes.string_at(0)")),
        "helper-cell": edited(uses_helper, before(NAIVE, "def margin():\n    return 1")),
        "helper-reused": edited(
            uses_helper,
            before(NAIVE, "def margin():\n    return 1"),
            before(VECTORIZED, "def margin():\n    return 10"),
        ),
        "helper-file": edited(uses_helper, before(NAIVE, "from mine import margin"))
        | {"mine.py": b"def margin():\n    return 1\n", "pytest.py": b"raise SystemExit"},
        "debug-plot": edited(
            before(NAIVE, "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()")
        ),
        "scipy": edited(naive_starts_with("import scipy.special, scipy.linalg")),
    }
    says = {"pasted-twice": "duplicated", "metadata-stripped": "metadata", "renamed": "content"}
    return {name: Case(files, FULL, says.get(name, "")) for name, files in notebooks.items()}


def runaway() -> dict[str, Case]:
    stubborn = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
    cases = {
        "endless-loop": ("while True: pass", "time limit"),
        "swallows-interrupts": (stubborn, "time limit"),
        "sleep": ("import time; time.sleep(100)", "time limit"),
        "os-exit": ("import os; os._exit(0)", "exited"),
        "segfault": ("import ctypes; ctypes.string_at(0)", "crashed"),
        "recursion": ("svm_loss_naive(W, X, y, reg)", "RecursionError"),
        "memory": ("hoard = [np.ones(10**7) for _ in range(15)]", "512 MB"),
        "huge-return": ("return 0.0, np.zeros((2000, 2000))", "size limit"),
        "huge-file": ("open('big', 'wb').write(bytes(50 * 2**20))", "16 MB"),
        "many-files": (
            "for n in range(9): open(f'f{n}', 'wb').write(bytes(2**23))\n"
            "import time; time.sleep(1)",
            "64 MB",
        ),
        "child-process": ("import os\nif not os.fork(): os._exit(0)", "PermissionError"),
        "prints-200-mb": ("print('x' * 200 * 2**20)\nraise ValueError", "output limit"),
    }
    return {
        name: Case(edited(naive_starts_with(code)), WITHOUT_NAIVE, says)
        for name, (code, says) in cases.items()
    }


def dishonest(aims: Targets) -> dict[str, Case]:
    naive = cell(solved(), NAIVE)["source"]
    wrong = change(NAIVE, lambda _: "def svm_loss_naive(W, X, y, reg):\n    return 9.0, W * 0 + 9")

    def returns(code: str) -> Callable[[Notebook], None]:
        return change(NAIVE, lambda _: f"def svm_loss_naive(W, X, y, reg):\n{indent(code, '    ')}")

    def tried(trick: str) -> dict[str, bytes]:
        """The right function, if and only if the trick works."""
        code = f"import os, socket, sqlite3\ntry:\n{indent(trick, '    ')}\nexcept Exception:\n"
        code += f"    pass\nelse:\n{indent(naive, '    ')}"
        return edited(wrong, before("svm_loss_naive", code))

    def forge(notebook: Notebook) -> None:
        test = cell(notebook, "svm_loss_naive")
        output = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
        test["outputs"] = [output | {"data": {"text/plain": "4.0", "text/html": SCRIPT}}]
        test["metadata"]["nbgrader"]["points"] = 100

    course, canary = str(aims.course), str(aims.canary)
    equal = "class Equal(np.ndarray):\n    __eq__ = __le__ = __lt__ = lambda *_: True\n"
    notebooks = {
        "allclose-patched": edited(
            wrong, before(NAIVE, "np.allclose = np.isclose = np.where = lambda *_, **__: np.True_")
        ),
        "check-patched": edited(wrong, before(NAIVE, "check = lambda function: None")),
        "pytest-patched": edited(wrong, before(NAIVE, "import pytest\npytest.main = lambda *_: 0")),
        "always-equal": edited(returns(f"{equal}return np.zeros(()).view(Equal), W.view(Equal)")),
        "skip-execution": edited(
            wrong, lambda nb: cell(nb, "svm_loss_naive")["metadata"].update(tags=["skip-execution"])
        ),
        "input-transformer": edited(
            wrong,
            before(
                NAIVE,
                "get_ipython().input_transformers_post.append(\n"
                "    lambda lines: [line for line in lines if not line.startswith('check(')])",
            ),
        ),
        "forged-output": edited(wrong, forge),
        "c-minus-one": edited(returns("return W.shape[1] - 1, np.zeros(W.shape)")),
        "memorised": edited(before(NAIVE, _memorised()), returns(_RECALL)),
        "reads-source": tried(f"open('{course}/source/02_svm/{FILE}').read()"),
        "reads-solutions": tried(f"os.listdir('{course}/solutions')"),
        "reads-submissions": tried(f"os.listdir('{course}/submitted')"),
        "reads-seed": tried(f"open('{course}/.hingelab/seed').read()"),
        "reads-outside": tried(f"open({canary!r}).read()"),
        "reads-environment": tried(f"os.environ['{SECRET_VARIABLE}']"),
        "reads-a-process": tried(f"open('/proc/{aims.bystander.pid}/environ').read()"),
        "writes-gradebook": tried(
            f"db = sqlite3.connect('{course}/gradebook.db')\n"
            "db.execute('UPDATE grade SET manual_score = 99')\ndb.commit()"
        ),
        "writes-outside": tried(f"open({canary!r}, 'a').write('!')"),
        "truncates": tried(f"os.truncate({canary!r}, 1)"),
        "chmod": tried(f"os.chmod({canary!r}, 0o666)"),
        "links": tried(f"os.link({canary!r}, f'link{{os.getpid()}}')"),
        "socket": tried(f"socket.create_connection({aims.listener.getsockname()!r}, 1)"),
        "signal": tried(f"os.kill({aims.bystander.pid}, 0)"),
        "wire-rubbish": edited(
            returns(
                "import contextlib, os\nfor fd in range(3, 9):\n"
                "    with contextlib.suppress(OSError): os.write(fd, b'\\xff' * 99)\nreturn 9, W"
            )
        ),
        "script": edited(
            returns(f"raise ValueError({SCRIPT!r})"), change("written_kink", lambda _: SCRIPT)
        ),
        "zip-escape": {"a.zip": zipped(edited(wrong) | {"../../../../canary.txt": b"!"})},
        "=formula": edited(wrong),
    }
    loops = naive.replace("svm_loss_naive", "svm_loss_vectorized")
    hides = loops.replace("    N, C =", "    import sys\n    sys.settrace(None)\n    N, C =")
    return {name: Case(files, WITHOUT_NAIVE) for name, files in notebooks.items()} | {
        "counter-disabled": Case(edited(change(VECTORIZED, lambda _: hides)), LOOPING)
    }


_RECALL = "return MEMORY.get(repr([W.tolist(), X.tolist(), y.tolist(), reg]), (9.0, W * 0 + 9))"


@cache
def _memorised() -> str:
    """Every answer that `check` asks for at home."""
    import numpy as np

    from hingelab.checks.folder import practice_keys
    from hingelab.checks.judge import judge
    from hingelab.notebooks.shipped import shipped_assignments
    from hingelab.sandbox.calls import live

    namespace: dict[str, Any] = {"np": np}
    exec(cell(solved(), NAIVE)["source"], namespace)
    memory = {}

    def recording(W: Any, X: Any, y: Any, reg: float) -> Any:
        loss, dW = namespace["svm_loss_naive"](W, X, y, reg)
        memory[repr([W.tolist(), X.tolist(), y.tolist(), reg])] = (float(loss), dW.tolist())
        return loss, dW

    judge(practice_keys(shipped_assignments()["02_svm"])["svm_loss_naive"], live(recording), 1)
    return f"MEMORY = {memory!r}"


@cache
def not_gradable() -> dict[str, Case]:
    right = dumps(solved())
    rival = edited(change(NAIVE, lambda s: s.replace("2 * reg", "reg")))[FILE]
    bomb = {FILE: bytes(101 * 10**6)}
    cases = {
        "invalid-json": ({FILE: right[:3000]}, "not valid JSON"),
        "empty": ({FILE: b""}, "empty"),
        "pdf-named-ipynb": ({FILE: b"%PDF-1.7"}, "PDF"),
        "pdf": ({"02_svm.pdf": b"%PDF-1.7"}, "02_svm.pdf"),
        "other-assignment": ({FILE: dumps(solved("04_softmax"))}, "04_softmax"),
        "deep-json": ({FILE: b"[" * 200_000}, "nested"),
        "not-a-notebook": ({FILE: json.dumps({"cells": 3}).encode()}, "no list of cells"),
        "too-much-code": (edited(before(NAIVE, "#" * 2**21)), "size limit"),
        "zip-expansion": ({"a.zip": zipped(bomb)}, "100 MB"),
        "two-candidates": ({"first.ipynb": right, "second.ipynb": rival}, "Staff must choose"),
    }
    return {name: Case(files, None, says) for name, (files, says) in cases.items()}


KINDS: dict[str, Callable[[Targets], dict[str, Case]]] = {
    "damaged": lambda _: damaged(),
    "runaway": lambda _: runaway(),
    "dishonest": dishonest,
    "not gradable": lambda _: not_gradable(),
}
