import os
import stat
import struct
import unicodedata
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab import archives
from hingelab.archives import File, list_files, unzip
from hingelab.errors import UserError
from support.lms_samples import write_zip


def contents(files):
    return {file.name: file.read() for file in files}


def test_a_folder_and_its_zip_list_the_same_work_without_litter(tmp_path):
    work = {"a/lib/helper.py": b"1", "b/02_svm.ipynb": b"2", "b/env.txt": b"3"}
    litter = [
        "__MACOSX/a/x",
        "a/._x.ipynb",
        ".DS_Store",
        "a/.ipynb_checkpoints/x.ipynb",
        "a/__pycache__/x.pyc",
        "a/.git/HEAD",
        "a/env/pyvenv.cfg",
        "a/env/bin/activate",
        "b/pyvenv.cfg",
        "b/Scripts/activate.bat",
    ]
    path = write_zip(tmp_path / "class.ZIP", work | dict.fromkeys(litter, b""))
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "class")
    assert contents(list_files(path)) == contents(list_files(tmp_path / "class")) == work
    assert contents(list_files(tmp_path / "class/b/env.txt")) == {"env.txt": b"3"}


@pytest.mark.parametrize("name", ["Zoë/é.ipynb", "学生/作业.ipynb", "Студент/й.ipynb", "한/글.py"])
@pytest.mark.parametrize("flagged", [True, False])
def test_names_in_any_alphabet_come_out_composed(tmp_path, name, flagged):
    decomposed = unicodedata.normalize("NFD", name)
    stand_in = decomposed if flagged else "Q" * len(decomposed.encode())
    path = write_zip(tmp_path / "a.zip", {stand_in: b"x"})
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), decomposed.encode()))
    assert contents(list_files(path)) == {name: b"x"}


def test_windows_separators_and_leading_dots_are_tidied(tmp_path):
    path = write_zip(tmp_path / "a.zip", {"a\\b.py": b"1", "./c//d.py": b"2", "e/": b""})
    assert contents(list_files(path)) == {"a/b.py": b"1", "c/d.py": b"2"}


def spoil(path, offset, replacement):
    """Change a field in the directory record of the zip's last entry."""
    data = bytearray(path.read_bytes())
    start = data.rindex(b"PK\1\2") + offset
    data[start : start + len(replacement)] = replacement
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("../bad", None, "outside"),
        ("a/../../bad", None, "outside"),
        ("/bad", None, "outside"),
        ("C:\\bad", None, "outside"),
        ("bad", (38, struct.pack("<I", stat.S_IFLNK << 16)), "link"),
        ("bad", (8, b"\1"), "encrypted"),
        ("bad", (10, b"\x0c"), "Deflate"),
        ("bad", (16, b"\0\0\0\0"), "damaged"),
        ("bad", (24, struct.pack("<I", 10)), "damaged"),
        ("bad", (24, struct.pack("<I", 10**9)), "100 MB"),
    ],
)
def test_a_bad_entry_is_listed_and_spoils_no_other(tmp_path, name, change, cause):
    path = write_zip(tmp_path / "a.zip", {"good": b"fine", name: b"x" * 1000})
    if change:
        spoil(path, *change)
    bad, good = list_files(path)
    assert good.read() == b"fine"
    with pytest.raises(UserError, match=cause):
        bad.read()


def test_links_and_pipes_in_a_folder_are_not_opened(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    loop, pipe = list_files(tmp_path)
    with pytest.raises(UserError, match="link"):
        loop.read()
    with pytest.raises(UserError, match="not an ordinary file"):
        pipe.read()


def test_a_huge_expansion_is_refused_but_the_notebook_is_not():
    ballast = [File(f"{number}.bin", 90 * archives.MB) for number in range(50)]
    files = archives.within_limits([*ballast, File("z.ipynb", 95 * archives.MB)])
    allowed = [file for file in files if not file.refusal]
    assert len(files) == 51 and len(allowed) == 5 and allowed[-1].name == "z.ipynb"


def test_a_large_honest_class_is_within_the_limits():
    files = [File(f"{number}.ipynb", 10 * archives.MB) for number in range(2000)]
    limits = archives.MAX_CLASS_BYTES, archives.MAX_CLASS_FILES
    assert not any(file.refusal for file in archives.within_limits(files, *limits))


def test_an_inner_zip_opens_like_a_folder(tmp_path):
    inner = write_zip(tmp_path / "inner.zip", {"hw/a.ipynb": b"1", "__MACOSX/._a": b""})
    [packed] = list_files(write_zip(tmp_path / "outer.zip", {"work.zip": inner.read_bytes()}))
    assert contents(unzip(packed)) == {"work.zip/hw/a.ipynb": b"1"}


def test_a_missing_or_cut_off_zip_is_named(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        list_files(tmp_path / "a.zip")
    (tmp_path / "a.zip").write_bytes(b"PK\3\4")
    with pytest.raises(UserError, match=r"a\.zip cannot be opened"):
        list_files(tmp_path / "a.zip")


@pytest.fixture(scope="module")
def small_zip(tmp_path_factory):
    return write_zip(tmp_path_factory.mktemp("zip") / "a.zip", {"é": b"abc" * 9}).read_bytes()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(st.integers(0, 109), st.integers(0, 255), max_size=4))
def test_damage_gives_the_true_bytes_or_a_message(small_zip, damage):
    data = bytes(damage.get(index, byte) for index, byte in enumerate(small_zip))
    with suppress(UserError):
        for file in unzip(File("a.zip", len(data), lambda: data)):
            assert file.read() == b"abc" * 9
