"""Demonstrations leave a student's names alone, and work with whatever passes its check."""

import re
import subprocess
import sys
from itertools import cycle

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from hingelab import check
from hingelab.checks.folder import practice_keys
from hingelab.checks.judge import judge
from hingelab.lesson import features
from hingelab.lesson.demos import Demonstrations
from hingelab.lesson.features import learn_filters
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.calls import live
from support.lessons import DEMO, NOTEBOOKS, right_answers, run_cells, source_cells

pytestmark = pytest.mark.filterwarnings("ignore")  # some right styles warn


def restyled(number, vector, table, join=tuple):
    """Gives a function's results in other forms, by their number of axes."""

    def convert(result):
        if isinstance(result, tuple):
            return join(map(convert, result))
        return (number, vector, table)[min(np.ndim(result), 2)](result)

    return lambda function: lambda *args, **kwargs: convert(function(*args, **kwargs))


def as_matrix(array):
    return np.matrix(array) if np.ndim(array) < 3 else array


def as_list(array):
    return np.asarray(array).tolist()


FORMS = {
    "lists": restyled(float, as_list, as_list, join=list),
    "matrices": restyled(as_matrix, lambda vector: np.matrix(vector).T, as_matrix),
    "float32": restyled(lambda x: np.array(x, np.float32), np.float32, np.float32),
    "tuples": restyled(lambda x: [x], tuple, tuple),
}


def demonstrations_of(notebook):
    cells = [cell for cell in source_cells(notebook) if cell.source.startswith(DEMO)]
    for cell in cells:
        cell.source = cell.source.replace("MIN_STEPS = 100, 300", "MIN_STEPS = 100, 60")
        cell.source = cell.source.replace("0.0001, 3000)", "0.0001, 30)")
    return cells


@pytest.fixture(autouse=True)
def in_a_hurry(monkeypatch):
    """The build runs them at full size. Here only the forms of the results matter."""
    monkeypatch.setattr("hingelab.lesson.digits.TRAIN_SIZE", 160)
    monkeypatch.setattr("hingelab.lesson.plots.show_images", lambda rows, *_: rows[0][0])
    monkeypatch.setattr("hingelab.lesson.svm_plots.show_images", lambda rows, *_: rows[0][0])
    monkeypatch.setattr("hingelab.lesson.sliders.explore", lambda draw, **_: draw())
    monkeypatch.setattr(features, "learn_filters", lambda data, _: learn_filters(data, 2))


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_every_given_cell_is_a_demonstration(notebook):
    code = {cell.id for cell in source_cells(notebook) if cell.cell_type == "code"}
    others = code - {cell.id for cell in demonstrations_of(notebook)}
    assert {name.removesuffix("_code") for name in others} - right_answers().keys() == {
        "setup",
        "progress",
    }


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_the_text_says_how_to_come_back_and_counts_no_exercises(notebook):
    texts = [cell.source for cell in source_cells(notebook) if cell.cell_type == "markdown"]
    for phrase in "Run All Above Selected Cell", "`trace(", "`reveal(1)`", "`hint(", "`%%demo`":
        assert phrase in "".join(texts[:2])
    prose = re.sub(r"(?m)^#.*|\*\*Your answer to question \d", "", "\n".join(texts))
    count = r"(three|four|five|six|seven|eight|nine|ten|eleven) (short )?(exercises|questions)"
    assert not re.search(rf"(?i)(exercise|question) \d|{count}", prose)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_every_form_of_result_that_passes_works(notebook, form, capsys):
    functions = {name: FORMS[form](each[0]) for name, each in right_answers().items()}
    for name, key in practice_keys(shipped_assignments()[notebook]).items():
        assert judge(key, live(functions[name]), 1).status == "passed", name
    own = functions | {"np": np, "my_function": functions.get}
    run_cells(demonstrations_of(notebook), own, Demonstrations())
    assert "Not attempted" not in capsys.readouterr().out


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_every_alternative_works(notebook, capsys):
    """Each cell runs again for as long as one of the functions in it has a style left to try."""
    answers = right_answers()
    demonstrations = Demonstrations()
    for cell in demonstrations_of(notebook):
        if cell.id in ("naive-tests-try", "speed-up"):  # thousands of calls of the slowest styles
            continue
        named = [name for name in answers if re.search(rf"\b{name}\b(?!\")", cell.source)]
        styles = {name: cycle(each[1:]) for name, each in answers.items()}
        for _ in range(max((len(answers[name]) - 1 for name in named), default=1)):
            own = {name: next(each) for name, each in styles.items()}
            own |= {"np": np, "my_function": lambda name: answers[name][0]}
            run_cells([cell], own, demonstrations)
    printed = capsys.readouterr().out
    assert "Not attempted" not in printed
    assert len(printed.splitlines()) < 500


def stub(*_):
    raise NotImplementedError


@pytest.mark.parametrize("solved", [slice(0), slice(0, None, 2), slice(1, None, 2)])
@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_run_all_passes_over_whatever_is_not_written(notebook, solved, capsys):
    functions = dict.fromkeys(right_answers(), stub)
    functions |= {name: each[0] for name, each in list(right_answers().items())[solved]}
    own = functions | {"np": np, "my_function": functions.get}
    run_cells(demonstrations_of(notebook), own, Demonstrations())
    assert "Not attempted yet: write stub first" in capsys.readouterr().out


def run(cell, **notebook):
    demonstrations = Demonstrations()
    demonstrations.run(cell, notebook | {"np": np})
    plt.close("all")
    return demonstrations.names


@pytest.mark.parametrize("size", [3, 200_000])
def test_a_function_cannot_change_the_shared_data(size):
    def spoil(W):
        try:
            W *= 0
        except ValueError:  # a large array is lent read-only
            return None

    assert run(f"weights = np.ones({size})\nspoil(weights)", spoil=spoil)["weights"].all()


@pytest.mark.parametrize("end", ["\n", ""])
def test_a_print_in_a_loop_is_cut_and_the_results_still_show(capsys, end):
    def noisy():
        for number in range(1000):
            print(number, end=end)
            print("also", file=sys.stderr, end=end)

    run("for _ in range(30): noisy()\nprint('the result')", noisy=noisy)
    out, err = capsys.readouterr()
    assert out.startswith(f"0{end}also{end}1")
    assert out.endswith("The rest is left out.]\nthe result\n")
    assert (len(out) < 2200, len(out.splitlines()) < 25, err) == (True, True, "")


def test_a_check_in_a_demonstration_promises_no_points(capsys):
    run("def margin_width(w): return 2 / (w @ w) ** 0.5\ncheck(margin_width)", check=check)
    assert capsys.readouterr().out.startswith("Not checked: nothing in a %%demo cell is graded.")


def test_setting_the_demonstrations_up_imports_nothing_slow():
    code = "import sys, hingelab.lesson\nhingelab.lesson.use_demos()\nprint(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True)
    modules = set(ran.stdout.decode().split())
    assert "numpy" in modules
    assert modules.isdisjoint({"matplotlib", "IPython", "PIL", "pooch", "tqdm", "pytest"})


def test_in_a_kernel_the_names_stay_apart_and_a_slider_redraws_one_picture(tmp_path):
    cells = {cell.id: cell.source for cell in source_cells("02_svm")}
    sources = [
        cells["setup"],
        "def margin(): return 1\nphoto_scores = svm_plots = sum = max = 'mine'",
        cells["svm_example_loss_code"],
        cells["svm_initial_loss_code"],
        *(cells[name] for name in ("hinge-picture", "three-images-try", "predict-start-try")),
        cells["setup"],
        "%%demo\nprint(sum(photo_scores[0]).round(1))",
        "print(margin(), photo_scores, svm_plots)",
        cells["slider"],
        "import gc, ipywidgets\n"
        "sliders = [o for o in gc.get_objects() if type(o) is ipywidgets.FloatSlider]",
        "%%demo\nfrom hingelab.lesson.images import load_images\nload_images('nowhere')",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    client = NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}})

    def pictures():
        return [o.data["image/png"] for o in notebook.cells[10].outputs if "image/png" in o.data]

    with client.setup_kernel():
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        [before] = pictures()
        notebook.cells.append(nbformat.v4.new_code_cell("sliders[0].value = 2.0"))
        client.execute_cell(notebook.cells[-1], len(sources))
    [after] = pictures()
    assert after != before
    assert [cell.outputs[0].text for cell in notebook.cells[8:10]] == ["6.6\n", "1 mine mine\n"]
    [error] = [o for cell in notebook.cells for o in cell.outputs if o.output_type == "error"]
    assert [line[:10] for line in error.traceback] == ["Nothing is"]
