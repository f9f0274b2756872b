import shutil

import pytest

from support.courses import Course
from support.synthetic import copy_course, dumps, solved


@pytest.fixture(scope="session")
def used_course(tmp_path_factory):
    """A course with its seed, key and gradebook made, and nobody in it."""
    course = Course(copy_course(tmp_path_factory.mktemp("template") / "course"))
    course.grade({"nobody": b""})
    shutil.rmtree(course.root / "submitted")
    shutil.rmtree(course.root / "feedback")
    shutil.rmtree(course.root / ".hingelab/origins", ignore_errors=True)
    course.sql("DELETE FROM hingelab_record")
    return course


@pytest.fixture(scope="session")
def new_course(used_course, tmp_path_factory):
    def make():
        root = tmp_path_factory.mktemp("run") / "course"
        return Course(shutil.copytree(used_course.root, root))

    return make


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def right():
    return dumps(solved())
