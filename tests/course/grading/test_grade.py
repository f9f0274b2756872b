"""Nothing is lost: regrades, resubmissions, kills, a full disk, and our own faults."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from support.courses import ENVIRONMENT, by_id, exercise
from support.synthetic import blank, cell, demo_class, dumps, solved, student

MARK = """UPDATE grade SET manual_score = 1.5, extra_credit = 0.25, needs_manual_grade = 0
    WHERE cell_id IN (SELECT id FROM base_cell WHERE name = 'written_kink')"""
MARKED = "SELECT manual_score, extra_credit, needs_manual_grade FROM grade WHERE manual_score"
SLEEPS = "import time\ndef car_room_to_fall():\n    time.sleep(60)"
GRADES = """SELECT student_id, name, auto_score FROM grade JOIN base_cell ON cell_id = base_cell.id
    JOIN submitted_notebook AS notebook ON grade.notebook_id = notebook.id
    JOIN submitted_assignment AS submission ON notebook.assignment_id = submission.id
    ORDER BY 1, 2"""


def graded_now(course, *arguments):
    return json.loads(course.run("hingelab", "grade", "02_svm", *arguments, "--json").stdout)["run"]


def test_the_demo_class_in_folders_that_lie_elsewhere(course, tmp_path):
    for name in ("submitted", "autograded", "feedback"):
        (tmp_path / name).mkdir()
        (course.root / name).symlink_to(tmp_path / name)
    (course.root / "gradebook.db").unlink()
    (course.root / "gradebook.db").symlink_to(tmp_path / "gradebook.db")
    results = course.grade(demo_class())
    assert results["synthetic-right"]["score"] == results["synthetic-right"]["max_score"] == 20
    assert results["synthetic-blank"]["score"] == 0
    assert {e["status"] for e in results["synthetic-blank"]["exercises"]} == {"not_attempted"}
    unreadable = results["synthetic-unreadable"]
    assert (unreadable["status"], unreadable["score"]) == ("unreadable", None)
    slips = results["synthetic-two-slips"]
    assert exercise(slips, "svm_loss_naive")["status"] == "passed"
    diagnoses = exercise(slips, "svm_loss_vectorized")["diagnoses"]
    assert diagnoses == ["true_class_counted", "penalty_gradient_half"]
    assert all(course.page(name) for name in results)
    assert (tmp_path / "gradebook.db").exists() and (tmp_path / "submitted/synthetic-01").exists()


def test_only_what_changed_is_graded_again_and_marks_stay(course, right):
    download = course.download({"a": right, "b": dumps(blank())})
    assert graded_now(course, download) == 2
    course.sql(f"{MARK} AND auto_score IS NULL")
    assert graded_now(course, download) == 0

    other_code = solved()
    cell(other_code, "svm_loss_naive_code")["source"] += "  # again"
    assert graded_now(course, course.download({"a": dumps(other_code), "b": dumps(blank())})) == 1
    assert course.sql(MARKED) == [(1.5, 0.25, 0)]
    assert (course.root / ".hingelab/history/02_svm/a/1/02_svm.ipynb").read_bytes() == right

    (course.root / ".hingelab/seed").unlink()
    assert graded_now(course) == 2
    assert course.sql(MARKED) == [(1.5, 0.25, 0)]

    # An unreadable attempt in between must not hide that the marked answer has changed.
    assert course.grade({"a": b"{"})["a"]["status"] == "unreadable"
    course.grade({"a": dumps(solved(cells={"written_kink": "On second thoughts."}))})
    assert course.sql(MARKED) == [(1.5, 0.25, 1)]


def test_a_lost_gradebook_is_not_replaced_by_one_without_the_marks(course, right):
    course.grade({"s": right})
    (course.root / "gradebook.db").unlink()
    assert "from a backup" in course.run("hingelab", "grade", "02_svm", status=1).stderr
    shutil.rmtree(course.root / "feedback/s/02_svm")
    assert course.grade()["s"]["score"] == 20


def test_our_own_fault_is_an_error_and_is_tried_again(course, right):
    obstacle = course.root / "autograded" / "a"
    obstacle.parent.mkdir(exist_ok=True)
    obstacle.touch()
    results = course.grade({"a": right, "b": right}, status=1)
    assert (results["a"]["status"], results["a"]["score"]) == ("error", None)
    assert results["b"]["score"] == 20
    assert course.sql("SELECT id FROM student") == [("b",)]
    obstacle.unlink()
    assert course.grade()["a"]["score"] == 20


@pytest.fixture(scope="module")
def undisturbed(new_course):
    course = new_course()
    download = course.download({f"s{n:02}": dumps(student(n)) for n in range(12)})
    started = time.monotonic()
    results = course.grade(download)
    return download, results, course.sql(GRADES), time.monotonic() - started


def start(course, download, **options):
    command = ["hingelab", "grade", "02_svm", download, "--json"]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    return psutil.Popen(
        command, cwd=course.root, env=ENVIRONMENT, start_new_session=True, **options
    )


def test_kills_at_random_moments_change_nothing(course, undisturbed):
    download, results, grades, duration = undisturbed
    rng = random.Random(0)
    for victim in ["group", "interrupt", "grader", "descendant", "group", "descendant"]:
        if course.sql(GRADES) == grades:  # finished already, so make there be work to interrupt
            shutil.rmtree(course.root / "autograded", ignore_errors=True)
        with start(course, download) as grader:
            time.sleep(rng.uniform(0.2, 0.9) * duration)
            family = grader.children(recursive=True)
            with suppress(ProcessLookupError, psutil.NoSuchProcess):
                if victim == "descendant" and family:
                    rng.choice(family).kill()
                elif victim == "grader":
                    grader.kill()
                else:
                    os.killpg(grader.pid, signal.SIGKILL if victim == "group" else signal.SIGINT)
            grader.wait(60)
        _, alive = psutil.wait_procs(family, timeout=10)
        assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
        assert course.sql("PRAGMA integrity_check") == [("ok",)]
        assert set(course.sql(GRADES)) <= set(grades)
    assert course.grade(download) == results
    assert course.sql(GRADES) == grades


def test_ctrl_c_in_the_first_run_leaves_everybody_in_the_export(course, right):
    sleeper = solved(cells={"car_room_to_fall_code": SLEEPS})
    download = course.download({"a": right, "b": dumps(sleeper), "c": dumps(sleeper)})
    with start(course, download) as grader:
        while not course.sql("SELECT 1 FROM hingelab_record"):
            assert grader.poll() is None
            time.sleep(0.02)
        os.killpg(grader.pid, signal.SIGINT)
        assert grader.wait(60) == 1
    done = course.run("hingelab", "export", "02_svm")
    assert "This export is partial" in done.stderr
    statuses = {student: row["status"] for student, row in course.export().items()}
    assert statuses == {"a": "awaiting marking", "b": "not graded", "c": "not graded"}


def test_two_runs_at_once_on_one_busy_core_agree(course, undisturbed):
    download, results, grades, _ = undisturbed
    core = {min(os.sched_getaffinity(0))}
    options = {"stdout": subprocess.PIPE, "preexec_fn": lambda: os.sched_setaffinity(0, core)}
    with subprocess.Popen(["timeout", "60", "sha1sum", "/dev/zero"], **options) as load:
        runs = [start(course, download, **options) for _ in range(2)]
        outputs = [subprocess.CompletedProcess([], 0, run.communicate()[0]) for run in runs]
        load.terminate()
    assert [by_id(output) for output in outputs] == [results, results]
    assert course.sql(GRADES) == grades


def test_a_full_disk_loses_nothing(course, undisturbed):
    """The course lies on a small file system, in a mount namespace of the test's own."""
    download, results, _, _ = undisturbed
    (course.root.parent / "disk").mkdir()
    script = f"""
        mount -t tmpfs tmpfs ../disk && cp -r . ../disk && cd ../disk || exit 9
        for room in 300 450 300; do
            mount -o remount,size=$(( $(df --output=used . | tail -1) + room ))k .
            hingelab grade 02_svm {download} >&2 && exit 8
        done
        mount -o remount,size=100m . && hingelab grade 02_svm {download} --json
    """
    done = course.run("unshare", "--map-root-user", "--mount", "sh", "-c", script)
    assert "Traceback" not in done.stderr
    assert by_id(done) == results
