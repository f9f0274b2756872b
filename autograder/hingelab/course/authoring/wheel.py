"""Packs the installed engine again, with some of this course's assignments in place of its own."""

import tempfile
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipInfo

from wheel.wheelfile import WheelFile

from hingelab.course.authoring.leaks import first_leak
from hingelab.course.authoring.stamps import files_in, released_folders
from hingelab.course.layout import Course
from hingelab.notebooks.shipped import PACKAGE

STARTER = "hingelab/course/authoring/starter/"
WHEEL = b"Wheel-Version: 1.0\nGenerator: hingelab\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel(course: Course, ids: Sequence[str]) -> dict[str, bytes]:
    """One entry: the wheel's file name, and its bytes."""
    installed = distribution("hingelab")
    stem = f"hingelab-{installed.version}"
    files = package_files(course, ids) | {f"{stem}.dist-info/WHEEL": WHEEL}
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{stem}-py3-none-any.whl")
        with WheelFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(zip_entry(name, content), content)
        return {path.name: path.read_bytes()}


def package_files(course: Course, ids: Sequence[str]) -> dict[str, bytes]:
    files = {
        f"hingelab/{name}": content
        for name, content in files_in(PACKAGE).items()
        if not name.startswith("shipped/")
    }
    # A course may have kept the exercises that `hingelab init` gave it.
    starter = {name: content for name, content in files.items() if name.startswith(STARTER)}
    if first_leak(course, starter):
        files = {name: content for name, content in files.items() if name not in starter}
    for name, content in released_folders(course, ids).items():
        files[f"hingelab/shipped/{name}"] = content
    return files


def zip_entry(name: str, content: bytes) -> ZipInfo:
    """With no date, so that the same files always give the same bytes."""
    entry = ZipInfo(name)
    entry.compress_type = ZIP_DEFLATED
    entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
    return entry
