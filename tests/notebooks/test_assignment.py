"""A notebook is told by its content."""

from hingelab.notebooks.assignment import identify
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.shipped import shipped_assignments

COURSE = shipped_assignments()
EARLIER, OWN = COURSE["02_svm"], COURSE["05_training"]


def test_pasting_in_all_of_an_earlier_weeks_functions_does_not_change_whose_it_is():
    assert len(EARLIER.points) > len(OWN.points)
    pasted = [EARLIER.cell(EARLIER.code_cell(name)) for name in EARLIER.points]
    assert identify([*OWN.cells, *pasted], COURSE.values()) is OWN


def test_nor_does_a_pasted_check_in_a_notebook_that_has_lost_its_own():
    unchecked = [cell for cell in OWN.cells if cell.id not in OWN.points]
    pasted = [EARLIER.cell("svm_loss_naive_code"), Cell("code", "check(svm_loss_naive)")]
    assert identify([*unchecked, *pasted], COURSE.values()) is OWN
