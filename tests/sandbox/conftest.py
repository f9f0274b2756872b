import pytest

from hingelab.sandbox.launcher import launcher
from support.grading_one import SVM


@pytest.fixture(scope="package")
def confined():
    with launcher("landlock", SVM.setup, SVM.code) as started:
        yield started
