"""A course that shares nothing with ours, built and graded through the real commands."""

import json
import shutil
from pathlib import Path

import pytest

from hingelab.checks.folder import practice_keys
from hingelab.checks.submission import score_here
from hingelab.checks.work import Work
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells
from support.courses import Course, by_id, exercise, run

ID = "01_network"
SOURCE = Path(__file__).parents[1] / "second_course"
NAMES = ("affine_forward", "affine_backward", "two_layer_loss", "without_relu")
FULL = [2, 3, 4, 1]

DICT_CACHE = {"(x, w)\n": '{"w": w, "x": x}\n', "x, w = cache": 'x, w = cache["x"], cache["w"]'}
OBJECT_CACHE = {"(x, w)\n": "lambda: (x, w)\n", "x, w = cache": "x, w = cache()"}
BY_KEYWORD = {'(X, params["W1"], params["b1"])': '(X, b=params["b1"], w=params["W1"])'}
NO_BIAS = {"x @ w + b": "x @ w"}
WRONG_PRODUCT = {"x @ w + b": "w @ x + b"}
MEAN = {"dout.sum(axis=0)": "dout.mean(axis=0)"}
NO_MASK = {"dactive * (hidden > 0)": "dactive"}
WORK = {
    "right": ([], FULL),
    "dict_cache": ([DICT_CACHE, {'return "c"': 'return " C"'}], FULL),
    "object_cache": ([OBJECT_CACHE, BY_KEYWORD], FULL),
    "no_bias": ([NO_BIAS], [0, 3, 4, 1]),
    "no_bias_own_cache": ([NO_BIAS, OBJECT_CACHE, BY_KEYWORD], [0, 3, 4, 1]),
    "forward_crashes": ([WRONG_PRODUCT], [0, 3, 4, 1]),
    "forward_blank": ([{"return x @ w + b, (x, w)": "raise NotImplementedError()"}], [0, 3, 4, 1]),
    "no_cache": ([{"x @ w + b, (x, w)": "x @ w + b"}], [0, 3, 4, 1]),
    "mean": ([MEAN, DICT_CACHE], [2, 3 * (14.5 - 8 / 3) / 14.5, 4, 1]),
    "no_mask": ([NO_MASK], [2, 3, 4 * 6.5 / 10, 1]),
    "no_mask_no_bias": ([NO_MASK, NO_BIAS], [0, 3, 4 * 6.5 / 10, 1]),
    "caches_swapped": ([NO_BIAS, {"(dscores, second)": "(dscores, first)"}], [0, 3, 0, 1]),
    "one_bias_passes": (
        [{"b.shape != (w.shape[1],)": "len(b) not in (1, w.shape[1])"}],
        [1.7, 3, 4, 1],
    ),
    "stopped_by_one_check": (
        [{"raise ValueError(": "__import__('os')._exit(0) or ("}],
        [1.7, 3, 4, 1],
    ),
    "key_missing": ([{'_, grads["W1"], grads["b1"]': '_, grads["W1"], _'}], [2, 3, 3.6, 1]),
    "keys_misnamed": (
        [{'_, grads["W1"], grads["b1"]': '_, grads["dW1"], grads["db1"]'}],
        [2, 3, 4 * 6.5 / 10, 1],
    ),
    "choice_a": ([{'return "c"': 'return "a"'}], [2, 3, 4, 0]),
    "choice_b": ([{'return "c"': 'return "b"'}], [2, 3, 4, 0]),
}


def notebook_with(course, edits):
    notebook = json.loads((course.root / f"solutions/{ID}/{ID}.ipynb").read_bytes())
    cells = [cell for cell in notebook["cells"] if cell["id"].endswith("_code")]
    for cell in cells:
        cell["source"] = "".join(cell["source"]) + "\n"
    for old, new in (pair for edit in edits for pair in edit.items()):
        (cell,) = [cell for cell in cells if old in cell["source"]]
        cell["source"] = cell["source"].replace(old, new)
    return json.dumps(notebook).encode()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = Course(shutil.copytree(SOURCE, tmp_path_factory.mktemp("second") / "course"))
    course.run("hingelab", "build")
    return course


@pytest.fixture(scope="module")
def graded(built):
    notebooks = {name: notebook_with(built, edits) for name, (edits, _) in WORK.items()}
    notebooks["blank"] = (built.root / f"assignments/{ID}/{ID}.ipynb").read_bytes()
    return built.grade(notebooks, assignment=ID)


@pytest.fixture
def home(built, tmp_path):
    return shutil.copytree(built.root / "assignments" / ID, tmp_path / ID)


@pytest.mark.parametrize("student", WORK)
def test_each_mistake_is_charged_once(graded, student):
    scores = [exercise(graded[student], name)["score"] for name in NAMES]
    assert scores == pytest.approx(WORK[student][1], abs=0.006)


def test_a_blank_notebook_is_not_attempted(graded):
    assert {each["status"] for each in graded["blank"]["exercises"]} == {"not_attempted"}


@pytest.mark.parametrize(
    ("student", "name", "said"),
    [
        ("no_bias", "two_layer_loss", "It calls `affine_forward`, which does not pass yet"),
        ("mean", "affine_backward", "[bias_gradient_averaged] db is N times too small"),
        ("mean", "two_layer_loss", "It calls `affine_backward`"),
        ("no_mask", "two_layer_loss", "`grads['W1']` is wrong"),
        ("no_cache", "affine_forward", "should return 2 values, (out, cache)"),
        ("one_bias_passes", "affine_forward", "'refuses a wrong bias', case 1, fails"),
        ("key_missing", "two_layer_loss", "`grads` lacks the key 'b1'"),
        ("keys_misnamed", "two_layer_loss", "`grads` lacks the keys 'W1', 'b1'."),
        ("choice_a", "without_relu", "[depth_alone]"),
    ],
)
def test_messages(graded, student, name, said):
    assert said in exercise(graded[student], name)["message"]


def test_the_right_choice_is_not_given_away(graded):
    assert exercise(graded["choice_b"], "without_relu")["message"] == (
        "The result is wrong.\nYours is 'b'."
    )


def test_the_written_answer_awaits_marking(built, graded):
    assert built.students(ID)["right"].marks["written_zeros"].reason


@pytest.mark.parametrize("student", ["no_bias_own_cache", "no_mask_no_bias", "one_bias_passes"])
def test_home_and_the_grader_say_the_same(built, graded, home, student):
    assignment = Assignment.read(home / f"{ID}.ipynb")
    work = Work(read_cells(notebook_with(built, WORK[student][0])))
    at_home = score_here(student, work, assignment, practice_keys(assignment), home).exercises
    assert at_home[2].with_stand_ins == ("no_bias" in student)
    assert [(each.score, each.message) for each in at_home] == [
        (each["score"], each["message"]) for each in graded[student]["exercises"]
    ]


def test_hingelab_check_runs_the_folders_pytest_checks_in_the_sandbox(built, graded, home):
    (home / f"{ID}.ipynb").write_bytes(notebook_with(built, WORK["one_bias_passes"][0]))
    (result,) = by_id(
        run("hingelab", "check", f"{ID}.ipynb", "--json", cwd=home, status=1)
    ).values()
    assert result["score"] == graded["one_bias_passes"]["score"]


def run_pytest(folder, *arguments, status):
    plugin = ["-p", "hingelab", "--disable-plugin-autoload"]
    return run("pytest", *plugin, *arguments, cwd=folder, status=status).stdout


def test_pytest_runs_a_notebook_one_item_a_check(built, home):
    (home / f"{ID}.ipynb").write_bytes(notebook_with(built, [MEAN]))
    output = run_pytest(home, f"{ID}.ipynb", status=1)
    assert "1 failed, 15 passed" in output
    assert f"FAILED {ID}.ipynb::affine_backward::db" in output
    assert "db is N times too small" in output
    assert "2 passed, 14 deselected" in run_pytest(home, "-k", "dx or wrong_bias", status=0)


def test_pytest_leaves_other_notebooks_alone(home):
    project = home.parent
    (project / "analysis.ipynb").write_text("not even JSON")
    (project / "test_it.py").write_text(
        "import sys\ndef test_light(): assert not {'numpy', 'hingelab.checks'} & sys.modules.keys()"
    )
    assert "1 passed in" in run_pytest(project, status=0)
    assert "collected 0 items" in run_pytest(project, "analysis.ipynb", status=4)
