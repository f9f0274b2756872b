import pytest

from hingelab.errors import UserError
from support import lms_samples
from support.exports import fill, grades, standing


def test_brightspace_asks_for_what_identifies_a_row(tmp_path):
    data = lms_samples.brightspace_gradebook(tmp_path / "g.csv", [1, 2, 3, 4]).read_bytes()
    data = data.replace(b",003,", b",002,").replace(b",004,", b",002,")
    names = ["Student 001", "Student 002", "s004 Student 002"]
    standings = [standing(f"39700{n}", "brightspace", name) for n, name in enumerate(names, 1)]
    filled = fill(data, standings)
    assert grades(filled, 5, 4) == ["75.00", "", "", "75.00"]
    assert "Several rows have that name: 1 (397002)" in filled.notes
    assert grades(fill(data, standings, matches=[("397002", "#s003")]), 5, 4)[1:3] == ["", "75.00"]
    by_surname = data.replace(b"#s002", b"#student")  # a login that is part of a namesake's name
    assert grades(fill(by_surname, standings), 5, 4)[1:3] == ["", ""]
    title = "SVM Points Grade <Numeric MaxPoints:20>"
    nameless = f"OrgDefinedId,Username,{title},End-of-Line Indicator\n#397001,#s001,,#\n"
    with pytest.raises(UserError, match="again with Last Name and First Name"):
        fill(nameless.encode(), standings)
    with pytest.raises(UserError, match="maximum is not known"):
        fill(nameless.replace(" <Numeric MaxPoints:20>", "").encode(), standings)
