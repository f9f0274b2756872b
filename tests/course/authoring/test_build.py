import re
import shutil

import nbformat
import pytest

from hingelab.course.authoring.build import build
from hingelab.course.authoring.stamps import require_fresh
from hingelab.course.layout import Course
from hingelab.errors import UserError
from support.courses import run
from support.synthetic import ROOT, copy_course

ID = "02_svm"
LOSS = "svm_loss_vectorized"


@pytest.fixture
def small(tmp_path):
    """A course of one exercise, not yet built."""
    course = Course(copy_course(tmp_path / "course"))
    notebook = nbformat.read(course.source(ID), 4)
    notebook.cells = [c for c in notebook.cells if c.id in ("setup", f"{LOSS}_code", LOSS)]
    notebook.cells[0].source = "import numpy as np\n\nfrom hingelab import check, progress"
    for path in course.root.glob("solutions/*/*.py"):
        if path.stem not in ("hinges", "svm"):  # fewer mistakes are quicker to prove
            path.unlink()
    for folder in ("source", "assignments"):
        shutil.rmtree(course.root / folder)
    course.source(ID).parent.mkdir(parents=True)
    nbformat.write(notebook, course.source(ID))
    shutil.copy(ROOT / "source" / ID / "exercises.py", course.source(ID).parent)
    return course


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def demonstrate(course, *codes):
    notebook = nbformat.read(course.source(ID), 4)
    notebook.cells += map(nbformat.v4.new_code_cell, codes)
    nbformat.write(notebook, course.source(ID))


def stale(course):
    return {path.relative_to(course.root).as_posix() for path in build(course, [ID], True)}


def test_the_committed_files_are_current():
    assert "every mistake is named" in run("hingelab", "build", "--check", cwd=ROOT).stdout


def test_the_committed_notebooks_hold_no_path_of_a_machine():
    notebooks = [*ROOT.glob("solutions/*/*.ipynb"), *ROOT.glob("assignments/*/*.ipynb")]
    assert notebooks
    for path in notebooks:
        text = path.read_text(encoding="utf-8")
        assert not re.findall(r"""[\s"'(]/(?:home|root|tmp|Users|usr|work)/""", text), path


def test_a_build_keeps_lasting_outputs_and_then_notices_every_edit(small):
    demonstrate(
        small,
        "from ipywidgets import interact\ninteract(lambda x: print(x), x=3);",
        "import warnings\nwarnings.warn('names a file of the kernel')\nprint('kept')",
        "progress()",
    )
    written = list(build(small, [ID], check_only=False))
    assert len(written) == 6
    outputs = [cell.outputs for cell in nbformat.read(small.solved(ID), 4).cells[-3:]]
    assert outputs == [[], [{"output_type": "stream", "name": "stdout", "text": "kept\n"}], []]
    assert stale(small) == set()

    originals = {path: path.read_bytes() for path in written}
    for edited in (
        {path: re.sub(b"[e0-9]", b"a", content, count=1) for path, content in originals.items()}
        | {small.solved(ID): originals[small.solved(ID)].replace(b'"kept', b'"edited')},
        dict.fromkeys(written, b"<<<<<<< a merge conflict"),
    ):
        for path, content in edited.items():
            path.write_bytes(content)
        assert len(stale(small)) == 6
        assert all(path.read_bytes() == content for path, content in edited.items())
    for path, content in originals.items():
        path.write_bytes(content)

    replace(small.source(ID), "progress()", "print()")
    done = run("hingelab", "build", "--check", cwd=small.root, status=1)
    assert f"Stale: assignments/{ID}/{ID}.ipynb" in done.stdout


def test_dropping_an_exercise_makes_the_notebook_that_borrows_it_stale(tmp_path):
    course = Course(copy_course(tmp_path / "course"))
    shutil.copytree(ROOT / "solutions/05_training", course.solved("05_training").parent)
    notebook = nbformat.read(course.source(ID), 4)
    notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith(LOSS)]
    nbformat.write(notebook, course.source(ID))
    assert list(build(course, ["05_training"], True)) == [course.solved("05_training")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 * reg * W", "reg * W", "The reference should pass"),
        ("true_scores + 1", "true_scores + 2", f"{LOSS}__.* should pass"),
        ("### END SOLUTION", "", "cannot be released: no end solution"),
        ("N = len(X)", "N = = len(X)", f"cannot be released: .*{LOSS}_code"),
        (f"check({LOSS})", "check(svm_loss_naive)", rf"should hold check\({LOSS}\)"),
    ],
)
def test_a_slip_in_the_source_fails_the_build(small, old, new, message):
    replace(small.source(ID), old, new)
    with pytest.raises(UserError, match=message):
        list(build(small, [ID], check_only=False))
    assert not small.released(ID).exists()


def test_misplaced_markers_fail_the_build(small):
    replace(small.source(ID), "### BEGIN SOLUTION", "")
    replace(small.source(ID), "### END SOLUTION", "### BEGIN SOLUTION\\n    ### END SOLUTION")
    with pytest.raises(UserError, match="is not blank"):
        stale(small)


def test_a_solution_copied_into_a_demonstration_fails_the_build(small):
    solution = nbformat.read(small.source(ID), 4).cells[1].source
    demonstrate(small, re.sub(".*SOLUTION.*", "", solution).replace(LOSS, "for_the_picture"))
    with pytest.raises(UserError, match=f"holds the solution of {LOSS}_code"):
        stale(small)


def test_a_mistake_that_goes_unnamed_fails_the_build(small):
    (small.root / "solutions/mistakes/extra.py").write_text(
        "from hingelab.checks.catalogue import mistake\n"
        f"@mistake({LOSS!r})\n"
        "def harmless(right, *arguments):\n"
        "    return right(*arguments)\n"
    )
    with pytest.raises(UserError, match="harmless should lose points, with its own name"):
        stale(small)


def test_an_assignment_that_left_the_source_must_leave_the_release(small):
    shutil.copytree(ROOT / "assignments", small.root / "assignments")
    with pytest.raises(UserError, match="source/ has no"):
        stale(small)


def test_a_failing_solved_notebook_is_explained_without_a_traceback(small):
    demonstrate(small, "", "undefined_name + 1", "print('not reached')")
    assert run("hingelab", "build", cwd=small.root, status=1).stderr == (
        f"Error: Solved, {ID} stops at this cell:\nundefined_name + 1\n\n"
        "NameError: name 'undefined_name' is not defined\n"
    )
    assert not small.solved(ID).exists()
    assert not small.released(ID).exists()


def test_an_output_with_a_path_of_this_machine_fails_the_build(small):
    demonstrate(small, "import os; print(os.getcwd())")
    with pytest.raises(UserError, match="a path of this machine"):
        list(build(small, [ID], check_only=False))


def test_no_handout_is_made_of_a_stale_course(small):
    assert "stale" in run("hingelab", "handout", cwd=small.root, status=1).stderr
    assert not (small.root / "dist").exists()


def test_files_beside_the_source_are_released_and_withdrawn_with_it(small):
    table = small.source(ID).with_name("data") / "table.csv"
    table.parent.mkdir()
    table.write_text("1,2\n")
    demonstrate(small, "print(open('data/table.csv').read())")
    list(build(small, [ID], check_only=False))
    copy = small.released(ID).with_name("data") / "table.csv"
    assert copy.read_text() == "1,2\n"
    table.unlink()
    assert copy.relative_to(small.root).as_posix() in stale(small)


def test_a_copy_of_the_source_beside_it_is_not_released(small):
    shutil.copy(small.source(ID), small.source(ID).with_name(f"{ID}-Copy1.ipynb"))
    with pytest.raises(UserError, match=r"Copy1\.ipynb in source/02_svm holds"):
        stale(small)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (f"source/{ID}/{ID}.ipynb", "2 * reg * W", "reg * W"),
        (f"source/{ID}/{ID}.ipynb", '"points": 4', '"points": 5'),
        (f"source/{ID}/exercises.py", "13.0", "14.0"),
        (f"assignments/{ID}/exercises.py", "13.0", "14.0"),
        ("solutions/mistakes/svm.py", "return ", "return 2 * "),
    ],
)
def test_an_edit_that_was_not_built_is_noticed_at_a_glance(tmp_path, file, old, new):
    course = Course(copy_course(tmp_path))
    replace(tmp_path / file, old, new)
    with pytest.raises(UserError, match=f"Run `hingelab build {ID}`"):
        require_fresh(course, ID)


def test_running_the_source_or_changing_line_endings_is_no_edit(tmp_path):
    course = Course(copy_course(tmp_path))
    replace(course.source(ID), '"execution_count": null', '"execution_count": 7')
    for path in tmp_path.glob("**/*.py"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert require_fresh(course, ID) is None
