import errno
import json
import pickle
import shutil
from dataclasses import asdict
from itertools import count
from pathlib import Path

import pytest

from hingelab.course.grading import imports
from hingelab.course.grading.shelf import Shelf
from hingelab.course.grading.store import Origin, collect
from hingelab.errors import UserError
from support.lms_samples import blackboard_zip, brightspace_zip, canvas_zip, moodle_zip, write_zip


@pytest.fixture
def root(tmp_path):
    return tmp_path / "course"


@pytest.fixture
def download(tmp_path):
    return tmp_path / "download.zip"


def tree(folder, pattern="*"):
    files = (path for path in folder.rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def only(root, download):
    [submission] = collect(root, "02_svm", download).submissions
    return submission


def test_a_download_is_stored_and_found_again_in_place(root, download):
    before = canvas_zip(download, {2: b"two", 1: b"one"}, late=[2]).read_bytes()
    collected = collect(root, "02_svm", download)
    assert download.read_bytes() == before
    assert tree(root / "submitted", "*.ipynb") == {
        "student001_1001/02_svm/02_svm.ipynb": b"one",
        "student002_1002/02_svm/02_svm.ipynb": b"two",
    }
    first, second = collected.submissions
    assert (first.origin.marked_late, second.origin.marked_late) == (False, True)
    assert Origin(**json.loads(json.dumps(asdict(first.origin)))) == first.origin
    assert pickle.loads(pickle.dumps(first)) == first
    assert collect(root, "02_svm", None) == collect(root, "02_svm", root / "submitted") == collected


def test_a_second_download_touches_only_what_changed(root, download):
    first = collect(root, "02_svm", moodle_zip(download, {1: b"same", 2: b"old"})).submissions
    inode = first[0].folder.stat().st_ino
    second = collect(root, "02_svm", moodle_zip(download, {1: b"same", 2: b"new"})).submissions
    assert second[0] == first[0] and second[0].folder.stat().st_ino == inode
    assert second[1].digest != first[1].digest
    only(root, moodle_zip(download, {2: b"newer"}))
    history = tree(root / ".hingelab/history/02_svm/Student_002_5002")
    assert (history["1/02_svm.ipynb"], history["2/02_svm.ipynb"]) == (b"old", b"new")


def test_a_repair_by_staff_outlasts_the_same_download(root, download):
    stored = only(root, canvas_zip(download, {1: b"broken"}))
    (stored.folder / "02_svm.ipynb").write_bytes(b"mended")
    assert only(root, download).digest != stored.digest
    assert tree(stored.folder) == {"02_svm.ipynb": b"mended"}


@pytest.mark.parametrize(
    "pack",
    [
        lambda path, day, data: canvas_zip(path, {1: data}, attempt=day),
        lambda path, day, data: blackboard_zip(path, {1: data}, time=f"2030-01-0{day}-10-00-00"),
        lambda path, day, data: brightspace_zip(path, {1: data}, f"Jan {day}, 2030 926 PM"),
        lambda path, day, data: write_zip(
            path, {"s/a.ipynb": data, "s/timestamp.txt": b"2030-01-0%d 10:00:00.000000 UTC" % day}
        ),
    ],
)
def test_an_older_download_does_not_replace_newer_work(root, download, pack):
    only(root, pack(download, 2, b"middle"))
    newest = only(root, pack(download, 3, b"new"))
    collected = collect(root, "02_svm", pack(download, 1, b"old"))
    assert collected.submissions == [newest] and "older" in collected.unplaced[0]
    assert b"new" in tree(newest.folder).values()


def test_an_id_outlasts_anonymity_and_a_change_of_name(root, download):
    anonymous = only(root, canvas_zip(download, {1: b"a"}, anonymous=True))
    named = only(root, canvas_zip(download, {1: b"a"}))
    renamed = only(root, write_zip(download, {"other_1001_900000_a.ipynb": b"b"}))
    assert anonymous.student == named.student == renamed.student
    assert (named.origin.lms_id, renamed.origin.name) == ("1001", "other")


def test_a_folder_that_staff_rename_is_the_new_students(root, download):
    only(root, write_zip(download, {"s01/a.ipynb": b""})).folder.parent.rename(
        root / "submitted/s10"
    )
    assert only(root, None).origin.lms_id == "s10"


def test_a_known_students_folder_cannot_pose_as_a_class(root, download):
    collect(root, "02_svm", write_zip(download, {"s1/a.ipynb": b"1", "s2/a.ipynb": b"2"}))
    late = write_zip(download, {"s1/s2.ipynb": b"", "s1/s3.ipynb": b""})
    assert only(root, late).student == "s1"


@pytest.mark.parametrize("name", ["/timestamp.txt", "_./timestamp.txt", "/timestamp.txt/x"])
def test_a_students_own_timestamp_is_not_believed(root, download, name):
    files = {f"A_1_assignsubmission_file{name}": b"2020-01-01 00:00:00.000000 UTC"}
    stored = only(root, write_zip(download, files))
    assert stored.origin.submitted_at is None and only(root, None) == stored
    assert not (stored.folder / "timestamp.txt").exists()


@pytest.mark.parametrize(
    ("zone", "hour"), [(" PST", 20), (" PDT", 19), (" CEST", 10), (" -0800", 20), ("Z", 12)]
)
def test_a_timestamp_in_a_local_zone_is_understood(root, download, zone, hour):
    files = {"s/a.ipynb": b"", "s/timestamp.txt": f"2030-01-15 12:00:00.5{zone}\r\n".encode()}
    time = only(root, write_zip(download, files)).origin.submitted_at
    assert time == f"2030-01-15T{hour}:00:00.500000+00:00"


@pytest.mark.parametrize("name", ["s/timestamp.txt", "s/02_svm/Timestamp.TXT"])
def test_a_timestamp_counts_beside_the_assignments_folder_and_in_any_case(root, download, name):
    files = {"s/02_svm/a.ipynb": b"", name: b"2030-01-15 12:00:00 UTC"}
    assert only(root, write_zip(download, files)).origin.submitted_at == "2030-01-15T12:00:00+00:00"


def test_a_timestamp_that_is_not_understood_is_remembered(root, download):
    files = {"s/a.ipynb": b"", "s/timestamp.txt": b"2030-01-15 12:00:00 IST"}
    stored = only(root, write_zip(download, files))
    assert stored.origin.unread_time == "2030-01-15 12:00:00 IST" and only(root, None) == stored
    (stored.folder / "timestamp.txt").write_text("2030-01-15 06:30:00 UTC")
    assert only(root, None).origin.unread_time == ""


@pytest.mark.parametrize("zone", [" UTC", "", " Europe/Berlin", " EST", "+05:30"])
def test_timestamps_are_read_as_nbgrader_reads_them(root, zone):
    from nbgrader.utils import parse_utc

    stamp = f"2030-07-15 23:59:01.250000{zone}"
    put(root / "submitted/s/02_svm", {"timestamp.txt": stamp.encode()})
    assert only(root, None).origin.submitted_at == parse_utc(stamp).isoformat() + "+00:00"


def test_odd_folders_do_not_stop_the_class(root, tmp_path):
    names = ["good", "garbled", "o'<b>"]
    submitted = put(root / "submitted", {f"{name}/02_svm/a.ipynb": b"1" for name in names})
    put(submitted, {"garbled/02_svm/timestamp.txt": b"\xff12", "file/02_svm": b"", "stray": b""})
    put(submitted, {"elsewhere/01_scores/a.ipynb": b"", "inner/02_svm/a.txt": b""})
    (submitted / "linked").symlink_to(submitted / "good")
    (submitted / "inner/02_svm/a.ipynb").symlink_to(submitted / "good/02_svm/a.ipynb")
    collected = collect(root, "02_svm", None)
    problems = {
        each.student.split("~")[0]: "link" in each.problem for each in collected.submissions
    }
    assert list(problems) == ["file", "garbled", "good", "inner", "linked", "o__b_"]
    assert [name for name in problems if problems[name]] == ["file", "inner", "linked"]
    assert any(line.startswith("garbled: The time of") for line in collected.unplaced)
    assert collected.submissions[-1].origin.name == "o’_b_"
    assert collect(root, "02_svm", None) == collected


def test_bad_entries_cost_only_their_owner(root, download, monkeypatch):
    monkeypatch.setattr("hingelab.archives.MAX_FILE_BYTES", 100)
    files = {
        "A_1_assignsubmission_file/a.ipynb": b"x" * 101,
        "B_2_assignsubmission_file/a.ipynb": b"fine",
        "B_2_assignsubmission_file_a.ipynb": b"twin",
        "B_2_assignsubmission_file/a.ipynb/under_a_file": b"",
        "B_2_assignsubmission_file/" + "n" * 300: b"",
        "B_2_assignsubmission_file_../escape": b"",
    }
    collected = collect(root, "02_svm", write_zip(download, files))
    large, good = collected.submissions
    assert "larger than" in large.problem and not good.problem and len(collected.unplaced) == 4
    assert sorted(tree(good.folder).values()) == [b"fine", b"twin"]
    assert not list(root.rglob("escape"))
    assert collect(root, "02_svm", None).submissions == [large, good]


def test_a_download_that_overlaps_the_courses_folders_is_refused(root):
    put(root, {"submitted/s/02_svm/a.ipynb": b"", "autograded/s/02_svm/a.ipynb": b"1"})
    for folder in (root, root / "submitted/s", root / "autograded"):
        with pytest.raises(UserError, match="overlaps"):
            collect(root, "02_svm", folder)


def test_a_failure_at_any_write_is_finished_by_running_again(tmp_path, download, monkeypatch):
    start = tmp_path / "start"
    only(start, canvas_zip(download, {1: b"old"}))
    canvas_zip(download, {1: b"new", 2: b"first"}, attempt=2, late=[1])
    finished = shutil.copytree(start, tmp_path / "finished")
    collect(finished, "02_svm", download)

    def failing(method, calls, limit):
        def call(*args, **kwargs):
            if next(calls) == limit:
                raise OSError(errno.ENOSPC, "No space left on device")
            return method(*args, **kwargs)

        return call

    for limit in count():
        root, calls = shutil.copytree(start, tmp_path / str(limit)), count()
        with monkeypatch.context() as patch:
            for name in ("mkdir", "write_bytes", "rename", "replace"):
                patch.setattr(Path, name, failing(getattr(Path, name), calls, limit))
            try:
                collect(root, "02_svm", download)
            except OSError:
                pass
            else:
                if next(calls) <= limit:
                    break
        for each in collect(root, "02_svm", None).submissions:
            assert each.origin.marked_late == (list(tree(each.folder).values()) == [b"new"])
        collect(root, "02_svm", download)
        for kept in ("submitted", ".hingelab/history"):
            assert tree(root / kept) == tree(finished / kept)
        imports.undo(Shelf(root, "02_svm"))
        assert tree(root / "submitted") == tree(start / "submitted")
    assert limit > 15
