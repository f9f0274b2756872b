"""Checks that need pytest run in a browser's Python too, which has no threads or processes."""

import json
import subprocess

from hingelab.checks.key import dump_keys
from hingelab.notebooks.shipped import PACKAGE
from support.pyodide import pyodide
from support.small_courses import ID, small_course

EXERCISES = """
import pytest

@pytest.mark.parametrize("x", [1, 3])
def doubles(function, x, tmp_path):
    assert function(x) == pytest.approx(2 * x)

EXERCISES = [Exercise(name="double", hints=["?"], examples=[{"x": 2}],
                      extra_checks=[Check("doubles", doubles, 2)])]
"""
PYTHON = """
import json, pathlib, sys
sys.dont_write_bytecode = True
sys.path.insert(0, "/engine")
from hingelab.checks.folder import keys_from
from hingelab.checks.judge import judge
from hingelab.sandbox.calls import live
key = keys_from(*(pathlib.Path("/work", name).read_bytes() for name in ("exercises.py", "key")))
verdicts = [judge(key["double"], live(f), 10) for f in (lambda x: x + x, lambda x: x + 2)]
json.dumps([[each.score, each.message] for each in verdicts])
"""
NODE = """
const [distribution, engine, work, python] = process.argv.slice(1);
const { loadPyodide } = await import(`${distribution}/pyodide.mjs`);
const pyodide = await loadPyodide();
await pyodide.loadPackage(["numpy", "msgpack", "pytest"], { messageCallback() {} });
pyodide.mountNodeFS("/engine", engine);
pyodide.mountNodeFS("/work", work);
console.log(pyodide.runPython(python));
"""


def test_a_parametrized_check_in_pyodide(tmp_path):
    small = small_course(tmp_path, {"double(x)": "return 2 * x"}, EXERCISES)
    work = small.course.source(ID).parent
    (work / "key").write_bytes(dump_keys(small.keys()))
    command = ["node", "--input-type=module", "-e", NODE, pyodide(), PACKAGE.parent, work, PYTHON]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    right, wrong = json.loads(done.stdout)
    assert right == [10, ""]
    assert wrong[0] == 8
    assert "case 1, fails:\n    > assert function(x) == pytest.approx(2 * x)\n" in wrong[1]
