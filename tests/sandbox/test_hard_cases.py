"""One mixed class of every damaged, runaway and dishonest submission, graded once."""

import json
import os
import select

import psutil
import pytest

from support import hard_cases
from support.courses import ENVIRONMENT, by_id, run
from support.hard_cases import SECRET_VARIABLE


@pytest.fixture(scope="module")
def mixed(new_course):
    course = new_course()
    with hard_cases.targets(course.root) as aims:
        kinds = {kind: make(aims) for kind, make in hard_cases.KINDS.items()}
        download = course.root.parent / "class"
        for cases in kinds.values():
            for name, case in cases.items():
                hard_cases.write(download / name, case)
        temporary = course.root.parent / "tmp"
        temporary.mkdir()
        environment = ENVIRONMENT | {SECRET_VARIABLE: "x", "TMPDIR": str(temporary)}
        yield course, aims, kinds, course.grade(download, env=environment)


@pytest.mark.parametrize("kind", hard_cases.KINDS)
def test_each_gets_its_right_result(mixed, kind):
    _, _, kinds, results = mixed
    cases = kinds[kind]
    assert {name: results[name]["score"] for name in cases} == {
        name: case.score for name, case in cases.items()
    }
    for name, case in cases.items():
        assert results[name]["status"] == ("unreadable" if case.score is None else "graded")
        assert case.says in json.dumps(results[name]), name


def test_nothing_was_touched_or_left_behind(mixed):
    course, aims, _, _ = mixed
    assert aims.canary.read_text() == "untouched"
    assert not aims.canary.stat().st_mode & 0o002
    assert select.select([aims.listener], [], [], 0)[0] == []
    assert aims.bystander.poll() is None
    assert course.sql("SELECT * FROM grade WHERE manual_score IS NOT NULL") == []
    temporary = course.root.parent / "tmp"
    assert list(temporary.iterdir()) == []
    assert not [p for p in psutil.process_iter(["cwd"]) if str(temporary) in (p.info["cwd"] or "")]


def test_submissions_are_stored_unchanged(mixed):
    course, _, kinds, _ = mixed
    for name, case in kinds["damaged"].items():
        for file, content in case.files.items():
            assert (course.root.parent / "class" / name / file).read_bytes() == content
            stored = course.root / "submitted" / name / "02_svm" / file
            assert "checkpoints" in file or stored.read_bytes() == content


def test_no_score_is_exported_as_zero_and_no_name_as_a_formula(mixed):
    course, _, kinds, _ = mixed
    lines = course.run("hingelab", "export", "02_svm", "--automatic-only").stdout.splitlines()
    rows = {line.split(",")[0]: line.split(",") for line in lines}
    total = rows["student"].index("total")
    assert {rows[name][total] for name in kinds["not gradable"]} == {""}
    assert rows["'=formula"][total] == "16"
    enrolled = {student for (student,) in course.sql("SELECT id FROM student")}
    assert enrolled.isdisjoint(kinds["not gradable"])


def test_check_at_home_predicts_the_grade(mixed):
    course, _, kinds, _ = mixed
    names = [name for name, case in kinds["damaged"].items() if hard_cases.FILE in case.files]
    names.remove("with-the-handout")
    paths = [course.root.parent / "class" / name / hard_cases.FILE for name in names]
    results = by_id(run("hingelab", "check", "--json", *paths, status=None))
    assert {path: result["score"] for path, result in results.items()} == {
        str(path): hard_cases.FULL for path in paths
    }


@pytest.mark.skipif(os.geteuid() != 0, reason="the class above already ran as an ordinary user")
def test_confinement_holds_for_an_ordinary_user(course):
    """A user namespace gives an account that owns the course's files and has no privileges."""
    with hard_cases.targets(course.root) as aims:
        cases = hard_cases.dishonest(aims)
        for name, case in cases.items():
            hard_cases.write(course.root.parent / "class" / name, case)
        command = ["hingelab", "grade", "02_svm", course.root.parent / "class", "--json"]
        done = course.run("unshare", "--map-user=1000", "--map-group=1000", *command)
        assert aims.canary.read_text() == "untouched"
    assert {name: result["score"] for name, result in by_id(done).items()} == {
        name: case.score for name, case in cases.items()
    }
