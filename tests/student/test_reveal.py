import json
from types import SimpleNamespace

import pytest

from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.rubrics import model_answers
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.student import self_study
from support.students import reference, save
from support.synthetic import ROOT, solved

SVM = shipped_assignments()["02_svm"]
MODEL = model_answers(Assignment.read(ROOT / "source/02_svm/02_svm.ipynb"))
FIRST, SECOND = MODEL.values()


def flat(text):
    return " ".join(text.split())


@pytest.fixture
def svm(folder, monkeypatch):
    monkeypatch.chdir(ROOT / "docs")
    assert self_study.add_answers(SVM, folder)
    monkeypatch.chdir(folder / "02_svm")
    return folder / "02_svm"


def test_a_reference_waits_for_a_pass_or_for_insisting(svm, run_cell):
    shown = flat(reference("svm_initial_loss"))
    run_cell("def svm_initial_loss(n, delta): return n")
    assert "insist=True" in run_cell("reveal(svm_initial_loss)")
    assert shown in run_cell("reveal(svm_initial_loss, insist=True)")
    run_cell("def svm_initial_loss(n, delta): return n * delta - delta")
    after_passing = run_cell("reveal(svm_initial_loss)")
    assert shown in after_passing and after_passing.count("def ") == 1


def test_a_model_answer_waits_for_the_learners_own(svm, run_cell):
    assert "has no answer to question 1" in run_cell("reveal(1)")
    assert flat(SECOND.text) in run_cell("reveal(2, insist=True)")
    save(svm / "02_svm.ipynb", solved(cells={"written_kink": "I think that it is the kink."}))
    shown = run_cell("reveal(1)")
    assert flat(FIRST.text) in shown and flat(SECOND.text) not in shown
    assert FIRST.rubric and all(item.text in shown for item in FIRST.rubric)
    assert "the number of a question (1, 2)" in run_cell("reveal(3)")


def test_no_file_shows_an_answer_when_it_is_opened(svm):
    telling = [FIRST.text[:40], reference("svm_loss_naive").splitlines()[-2].strip()]
    for path in svm.iterdir():
        assert not any(text.encode() in path.read_bytes() for text in telling), path


def test_without_answers_it_says_so(folder, monkeypatch, run_cell):
    monkeypatch.chdir(folder / "02_svm")
    assert "holds no answers" in run_cell("reveal(1, insist=True)")


@pytest.mark.parametrize("kind", ["dir_info", "archive_info", "vcs_info"])
def test_only_an_install_from_a_folder_leads_back_to_its_source(folder, monkeypatch, kind):
    origin = json.dumps({"url": ROOT.as_uri(), kind: {}})
    installed = SimpleNamespace(read_text=lambda name: origin)
    monkeypatch.setattr(self_study.metadata, "distribution", lambda name: installed)
    monkeypatch.chdir(folder)
    assert self_study.add_answers(SVM, folder) == (kind == "dir_info")
