import pytest

from hingelab.course.grading.store import collect
from hingelab.errors import UserError
from support import lms_samples
from support.exports import fill, standing


def test_blackboards_own_file_goes_back_as_it_came(tmp_path):
    download = lms_samples.blackboard_zip(tmp_path / "d.zip", {2: b""})
    [found] = collect(tmp_path, "02_svm", download).submissions
    data = lms_samples.blackboard_gradebook(tmp_path / "g.xls", [2, 3], 8).read_bytes()
    expected = data.decode("utf-16").replace("Needs Grading", "6.00", 1).encode("utf-16")
    assert fill(data, [standing(origin=found.origin)]).data == expected
    resaved = data.decode("utf-16").replace('"', "").replace("Username", "Benutzername").encode()
    assert b"\t6.00" in fill(resaved, [standing(origin=found.origin)]).data
    for old, new, message in [
        ("8 Score", "8 Letter", "primary display"),
        ('"002"', '"Other"', "another name"),
    ]:
        changed = data.decode("utf-16").replace(old, new).encode("utf-16")
        with pytest.raises(UserError, match=message):
            fill(changed, [standing(origin=found.origin)])
    with pytest.raises(UserError, match="No column"):
        fill(data, [standing(origin=found.origin)], column="Total")
