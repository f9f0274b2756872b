"""What the build catches in an instructor's exercise, and what it makes harmless."""

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.authoring.keys import references, with_hidden_inputs
from hingelab.errors import UserError
from support.small_courses import ID, small_course, verdict_on

DOUBLE = {"double(x)": "return 2 * x"}
RELU = {"relu(x)": "return np.maximum(0, x).sum(), (x > 0) * 1.0"}
GRADIENT = 'returns=["value", "dx"], gradient_of="x"'


def declared(name, fields="", examples='[{"x": np.array([1.0, -2.0])}]'):
    return f'EXERCISES = [Exercise(name="{name}", hints=["?"], examples={examples}, {fields})]'


@pytest.fixture(scope="module", params=[GRADIENT, 'returns=["value", "dx"]'])
def relu(request, tmp_path_factory):
    """About half of its draws hold an exact 0."""
    draw = 'draw=lambda rng: [{"x": np.round(rng.standard_normal(16), 1)}]'
    exercises = declared("relu", f"{request.param}, {draw}")
    small = small_course(tmp_path_factory.mktemp("relu"), RELU, exercises).prove()
    return small.keys()["relu"], references(small.course, ID)["relu"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(1, 2**64 - 1))
def test_no_seed_puts_an_input_on_a_kink(relu, seed):
    key = with_hidden_inputs(*relu, [], seed)
    assert all(case["x"].all() for case in [*key.cases, *key.hidden.cases])
    assert verdict_on(key, "def relu(x): return x[x >= 0].sum(), x >= 0").score == 10


@pytest.mark.parametrize(
    ("solutions", "exercises", "said"),
    [
        (RELU, declared("relu", GRADIENT, '[{"x": np.zeros(2)}]'), "lies on a kink"),
        (RELU, declared("relu", GRADIENT + ', draw=lambda _: [{"x": np.zeros(2)}]'), "None of 100"),
        ({"f(x)": "return x @ x, x"}, declared("f", GRADIENT), "dx differs from the central"),
        ({"f(x)": "return x, x"}, declared("f", GRADIENT), "cannot differentiate"),
        (RELU, declared("relu", 'returns=["v", "dx"], gradient_of="W"'), "names W, which is none"),
        (RELU, declared("relu", 'gradient_of="x"'), "one gradient for each"),
        (DOUBLE, declared("double", 'returns=["a", "b", "c"]'), "names 3 values"),
        (DOUBLE, declared("double", 'vectorized="x"'), "a list of strings"),
        (DOUBLE, declared("double", "vectorized=True"), "a list of strings"),
        (DOUBLE, declared("double", "gradient_of=True"), "an argument's name"),
        (DOUBLE, declared("double", 'vectorized=["x"]', '[{"x": 2.0}]'), "has no row for each"),
        (DOUBLE, declared("double", examples="[]"), "no examples"),
        (DOUBLE, declared("double", examples='[{"x": 1, "y": 2}]'), "but it takes"),
        ({"f(x, y)": "return x - y"}, declared("f", examples='[{"y": 1, "x": 2}]'), "in order"),
        (DOUBLE, declared("double", examples='[{"x": {1}}]'), "argument x holds .* type set"),
        (DOUBLE, declared("double", examples='[{"x": np.ones(10**6)}]'), "too large"),
        (DOUBLE, declared("double", examples='[{"x": CacheOf("f")}]'), "no exercise of"),
        (DOUBLE, declared("double", "draw=lambda rng: 1 / 0"), "its draw stops"),
        (DOUBLE, declared("double", "speed=3"), "at line 4.*newer hingelab"),
        (DOUBLE, "EXERCISES = None", "must define EXERCISES"),
        ({"f(x)": "return {'a': x * 1j}"}, declared("f"), "array of complex128"),
        ({"f(x)": "return (each for each in x)"}, declared("f"), "type generator"),
        ({"f(x)": "x += 1"}, declared("f"), "returns None"),
        ({"f(x)": "return x + np.random.rand()"}, declared("f"), "does not support randomness"),
        (DOUBLE, declared("double", examples='{"x": 1}'), "examples must be a list with a dict"),
        (DOUBLE, declared("double", 'draw=lambda rng: {"x": 1}'), "draw must return a list"),
        (DOUBLE, declared("double", "extra_checks=[print]"), "extra_checks must be a list such"),
        (DOUBLE, declared("double", examples='[{"x": np.random.rand(2)}]'), "differ from one run"),
        (DOUBLE, declared("double", 'draw=lambda _: [{"x": np.random.rand()}]'), "differ from one"),
        (DOUBLE, declared("double") + "\ndef test_it(function): pass", "test_it would never run"),
        (DOUBLE, "import a_module_beside_it", "no other file of the course"),
        (DOUBLE, declared("double", examples='[{"x": 150_000}]'), "a tolerance below 1e-06"),
        ({"f()": "return ['a', 'c']"}, declared("f", "conceal=True", "[{}]"), "list of choices"),
        ({"f(x)": "x *= 2; return x"}, declared("f"), r'may_change=\["x"\]'),
        ({"f(x)": "return my_function('g')(x)"}, declared("f"), "my_function"),
        (
            DOUBLE,
            declared("double", 'draw=lambda rng: [{"x": normal(rng, max(1, rng.randint(4) + 1))}]'),
            r"On some seeds of double, x.shape\[0\] is 1",
        ),
    ],
)
def test_refusals(tmp_path, solutions, exercises, said):
    with pytest.raises(UserError, match=said) as refusal:
        small_course(tmp_path, solutions, exercises).prove()
    assert "reference" not in str(refusal.value) or "central" in said


def test_a_reference_may_use_the_set_up_and_given_cells(tmp_path):
    small = small_course(
        tmp_path,
        {"f(x)": "return twice(sqrt(x.max()))"},
        declared("f"),
        setup="%matplotlib inline\nfrom math import sqrt\nimport a_slow_library_that_is_not_needed",
        given="FACTOR = 2\ndef twice(x): return FACTOR * x\nmax = 1 / 0",
    )
    assert small.keys()["f"].expected == [{"result": 2.0}]


def test_references_and_alternatives_may_use_the_files_beside_the_notebook(tmp_path):
    small = small_course(
        tmp_path,
        {"f(x)": "return shifted(x) * np.loadtxt('scale.txt')"},
        declared("f"),
        setup="import numpy as np\nfrom tools import shifted",
    )
    small.write(f"source/{ID}/tools.py", "def shifted(x): return x + 1")
    small.write(f"source/{ID}/scale.txt", "3")
    small.write("solutions/alternatives/a.py", "def f__plain(x): return 3 * shifted(x)")
    assert small.prove().keys()["f"].expected[0]["result"].tolist() == [6, -3]


def test_only_the_arguments_that_may_change_do(tmp_path):
    examples = '[{"w": np.ones(2), "state": {"v": np.ones(2)}}]'
    exercises = declared("step", 'may_change=["state"]', examples)
    body = "state['v'] *= 2; return w + state['v']"
    key = small_course(tmp_path, {"step(w, state)": body}, exercises).prove().keys()["step"]
    assert verdict_on(key, "def step(w, state): return w + 2 * state['v']").score == 10
    in_place = verdict_on(key, "def step(w, state): w += 2 * state['v']; return w")
    assert in_place.diagnoses == ["inputs_changed"]


def test_none_is_a_result_where_the_reference_gives_it(tmp_path):
    exercises = declared("f", examples='[{"x": [7]}, {"x": []}]')
    small = small_course(tmp_path, {"f(x)": "return x[0] if x else None"}, exercises)
    key = small.prove().keys()["f"]
    assert verdict_on(key, "def f(x): return next(iter(x), None)").score == 10
    assert "should be None" in verdict_on(key, "def f(x): return sum(x)").as_text()
    assert verdict_on(key, "def f(x): pass").diagnoses == ["no_return"]


@pytest.mark.parametrize(
    ("right", "fields", "wrong", "said"),
    [
        ("True", "", "False", "Yours is False, expected True."),
        ("138_357_544", "tolerance=0", "138_357_543", "Yours is 138357543, expected 138357544."),
        ("{'a': True, 'b': False}", "conceal=True", "dict(a=1, b=1)", "Yours is {'a': 1, 'b': 1}."),
    ],
)
def test_what_is_said_of_a_wrong_answer(tmp_path, right, fields, wrong, said):
    small = small_course(tmp_path, {"f()": f"return {right}"}, declared("f", fields, "[{}]"))
    verdict = verdict_on(small.prove().keys()["f"], f"def f(): return {wrong}")
    assert (verdict.score, verdict.findings) == (0, [["", f"The result is wrong.\n{said}"]])


def test_a_solution_cell_under_another_id_works(tmp_path):
    small = small_course(tmp_path, DOUBLE, declared("double"), ids={"double": "cell-3f2a"})
    assert verdict_on(small.prove().keys()["double"], "def double(x): return x + x").score == 10


def test_two_assignments_may_not_share_an_exercises_name(tmp_path):
    small = small_course(tmp_path, DOUBLE, declared("double"))
    small.write("source/02_again/02_again.ipynb", small.course.source(ID).read_text())
    with pytest.raises(UserError, match="02_again also has an exercise named double"):
        small.prove()


def test_an_exercise_whose_test_cell_has_no_type_is_refused(tmp_path):
    small = small_course(tmp_path, DOUBLE, declared("double"))
    notebook = nbformat.read(small.course.source(ID), 4)
    notebook.cells[-1].metadata.clear()
    nbformat.write(notebook, small.course.source(ID))
    with pytest.raises(UserError, match="double would never be graded"):
        small.prove()


def mistake_for(target):
    return f'''
        from hingelab.checks.catalogue import mistake
        @mistake("{target}")
        def halved(right, x):
            """It is half."""
            return x
    '''


@pytest.mark.parametrize(
    ("folder", "text"),
    [("mistakes", mistake_for("duoble")), ("alternatives", "def duoble__sum(x): return x + x")],
)
def test_a_misspelt_target_fails_the_build(tmp_path, folder, text):
    small = small_course(tmp_path, DOUBLE, declared("double")).write(
        f"solutions/{folder}/a.py", text
    )
    with pytest.raises(UserError, match=r"is for duoble\. Is that double misspelt"):
        small.prove()


def test_targets_of_what_was_dropped_may_stay(tmp_path, capsys):
    dropped = '\nEXERCISES.append(Exercise(name="doubled", hints=[], examples=[{}]))'
    small = small_course(tmp_path, DOUBLE, declared("double") + dropped)
    small.write("solutions/mistakes/a.py", mistake_for("doubled")).prove()
    assert capsys.readouterr().err == ""
    small.write("solutions/mistakes/b.py", mistake_for("from_another_week")).prove()
    assert "b.py, as no exercises.py lists them: from_another_week" in capsys.readouterr().err


PERCEPTRON = """
rows = np.arange(len(y))
gaps = X @ W - (X @ W)[rows, y][:, None]
G = (gaps > 0) * 1.0
G[rows, y] -= G.sum(axis=1)
return gaps.clip(min=0).sum() / len(y) + reg * np.sum(W**2), X.T @ G / len(y) + 2 * reg * W
"""


def test_an_added_loss_takes_any_subgradient_at_zero_weights(tmp_path):
    header = "loss(W, X, y, reg)"
    exercises = 'EXERCISES = [penalised_loss("loss", hints=["?"])]'
    key = small_course(tmp_path, {header: PERCEPTRON}, exercises).prove().keys(seed=7)["loss"]
    assert any(not np.any(case["W"]) for case in key.exercise.edges)
    code = f"def {header}:" + PERCEPTRON.replace("\n", "\n    ")
    assert verdict_on(key, code.replace("gaps > 0", "gaps >= 0")).score == 10
    assert verdict_on(key, code.replace("gaps > 0", "gaps < 0")).score < 10
