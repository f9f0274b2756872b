"""An instructor's extra checks behave as pytest's tests do."""

import subprocess
import sys
from textwrap import dedent

import pytest

from hingelab.checks.judge import judge
from hingelab.errors import GraderError, UserError
from hingelab.sandbox.calls import Caller, live
from support.small_courses import small_course, verdict_on

REFERENCE = """
if x < 0:
    raise ValueError("x is negative")
return scale * x**0.5
"""
RIGHT = "def root(x, scale=1):" + REFERENCE.replace("\n", "\n    ")


def course_checking(folder, checks):
    exercises = f"""import pytest
{dedent(checks)}
EXERCISES = [Exercise(name="root", hints=["?"], examples=[{{"x": 4.0}}, {{"x": 9.0}}],
                      extra_checks=[Check("extra", extra, 2)])]
"""
    return small_course(folder, {"root(x, scale=1)": REFERENCE}, exercises)


def wrong_at(x, result):
    return RIGHT.replace(":", f":\n    if x == {x}: return {result}", 1)


@pytest.mark.parametrize("failing", [1, 16, 25])
def test_every_case_of_parametrize_counts(tmp_path, failing):
    key = course_checking(
        tmp_path,
        """
        @pytest.mark.parametrize("x, root", [(1, 1), (16, 4), (25, 5)])
        def extra(function, x, root):
            assert function(x) == root
        """,
    ).keys()["root"]
    assert verdict_on(key, RIGHT).score == 10
    verdict = verdict_on(key, wrong_at(failing, 7))
    assert (verdict.score, verdict.checks["extra"]) == (8, False)
    assert f"case {failing}-{failing**0.5:g}," in verdict.message
    assert f"where 7 = root({failing})" in verdict.message


@pytest.mark.parametrize(
    ("body", "wrong", "said"),
    [
        ("assert function(2) == pytest.approx(1.41421356)", wrong_at(2, 1.5), "1.41421356 ±"),
        ("assert function(2) < 2, 'It is too large.'", wrong_at(2, 3), "It is too large."),
        ("if function(0) != 0: pytest.fail('Try 0.')", wrong_at(0, 1), "Try 0."),
        ("with pytest.raises(ValueError): function(-1)", wrong_at(-1, 0), "DID NOT RAISE"),
        ("with pytest.raises(ValueError): function(-1)", wrong_at(-1, "1 / 0"), "ZeroDivision"),
        (
            "with pytest.raises(ValueError, match='negative'): function(-1)",
            wrong_at(-1, "int('x')"),
            "did not match",
        ),
        ("np.testing.assert_allclose(function(1, scale=3), 3)", wrong_at(1, 1), "Not equal"),
        ("assert function(1) + 1 == 2", wrong_at(1, None), "TypeError"),
        ("if function(1) != 1: pytest.skip('odd')", wrong_at(1, 0), "earns nothing"),
        ("if function(1) != 1: pytest.xfail('odd')", wrong_at(1, 0), "earns nothing"),
        ("if function(1) != 1: raise SystemExit", wrong_at(1, 0), "SystemExit"),
    ],
)
def test_pytests_ways_to_fail(tmp_path, body, wrong, said):
    key = course_checking(tmp_path, f"def extra(function):\n    {body}").keys()["root"]
    assert verdict_on(key, RIGHT).score == 10
    verdict = verdict_on(key, wrong)
    assert verdict.score == 8
    assert said in verdict.message


def test_fixtures_of_the_file_and_of_pytest(tmp_path):
    checks = """
        pytestmark = pytest.mark.parametrize("scale", [1, 2])

        @pytest.fixture(params=[36, 49])
        def square(request, tmp_path):
            yield request.param

        def test_that_is_not_listed():
            assert False

        def extra(function, square, scale, monkeypatch):
            assert function(square, scale) ** 2 == square * scale**2
    """
    key = course_checking(tmp_path, checks).keys()["root"]
    assert [verdict_on(key, code).score for code in (RIGHT, wrong_at(36, 0))] == [10, 8]


def test_marked_cases_are_left_out_and_the_others_decide(tmp_path):
    checks = """
        @pytest.mark.parametrize("x, root", [
            pytest.param(1, 2, marks=pytest.mark.xfail),
            pytest.param(1, 3, marks=pytest.mark.skipif(True, reason="not here")),
            (16, 4),
        ])
        def extra(function, x, root):
            assert function(x) == root
    """
    key = course_checking(tmp_path, checks).prove().keys()["root"]
    assert [verdict_on(key, code).score for code in (RIGHT, wrong_at(16, 0))] == [10, 8]


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ("@pytest.mark.skip\ndef extra(function): pass", "No case of the check 'extra'"),
        ("@pytest.mark.xfail\ndef extra(function): pass", "No case of the check 'extra'"),
        ("@pytest.mark.parametrize('x', [])\ndef extra(x): pass", "No case of the check 'extra'"),
        ("@pytest.mark.parametrize('y', [1])\ndef extra(x): pass", "cannot collect"),
        ("def extra(fn): pass", "a fixture `fn`, which does not exist"),
        ("def extra(function): assert function(1) == 2", "or the extra check is at fault"),
        ("def extra(function): return function(1) == 2", "should return None"),
        ("def extra(function): yield", "cannot collect"),
        ("def extra(function): function({1})", "type set"),
    ],
)
def test_the_build_refuses_a_check_that_proves_nothing(tmp_path, check, said):
    with pytest.raises(UserError, match=said):
        course_checking(tmp_path, check).prove()


def test_a_function_that_only_raises_earns_nothing_for_it(tmp_path):
    check = "def extra(function):\n    with pytest.raises(ValueError): function(-1)"
    key = course_checking(tmp_path, check).keys()["root"]
    assert verdict_on(key, "def root(x): raise ValueError").score == 0


def test_a_check_sees_tuples_and_changed_arrays(tmp_path):
    exercises = """
        def extra(function):
            x = np.ones(2)
            assert function(x) == (2, "two")
            assert x[0] == 1

        EXERCISES = [Exercise(name="f", hints=["?"], examples=[{"x": [1, 2, 3]}],
                              extra_checks=[Check("extra", extra, 2)])]
    """
    key = small_course(tmp_path, {"f(x)": "return len(x), 'two'"}, exercises).prove().keys()["f"]
    assert "0.0) == 1" in verdict_on(key, "def f(x): x[0] = 0; return len(x), 'two'").message


def test_our_own_fault_is_not_swallowed_by_raises(tmp_path):
    check = "def extra(function):\n    with pytest.raises(Exception): function(-1)"
    key = course_checking(tmp_path, check).keys()["root"]

    class Overloaded(Caller):
        def batch(self, requests):
            if requests[0].arguments == [-1]:
                raise GraderError("overloaded")
            return live(lambda x: x**0.5).batch(requests)

    with pytest.raises(GraderError, match="overloaded"):
        judge(key, Overloaded(), 10)


def test_a_check_of_version_0_1_still_works(tmp_path):
    checks = """
        def extra(attempt):
            attempt.require_real_work()
            assert attempt.call([16]).value == 4, "16 has a root too."
    """
    key = course_checking(tmp_path, checks).prove().keys()["root"]
    assert "16 has a root too." in verdict_on(key, wrong_at(16, 0)).message


def test_our_course_is_checked_without_importing_pytest():
    code = """
import sys
from hingelab.checks.folder import practice_keys
from hingelab.checks.judge import judge
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.calls import live
for assignment in shipped_assignments().values():
    for key in practice_keys(assignment).values():
        assert judge(key, live(lambda *_: 1), 1).status == "failed"
assert "pytest" not in sys.modules and "_pytest" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
