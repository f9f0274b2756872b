"""Places and traces as they are drawn, and as saved work gets them."""

import json
import subprocess
import sys

import numpy as np

from hingelab.checks.verdicts import Place, Verdict
from hingelab.student.display import places_html, places_text
from hingelab.student.trace_display import trace_html, trace_text
from hingelab.tutor.trace import trace
from support.drafts import SVM_LOOPS, SVM_TABLES, changed


def test_the_marked_line_stands_in_its_code_without_the_docstring(notebook):
    text = places_text(notebook.located(changed(SVM_LOOPS, "correct + 1", "correct - 1")))
    (marked,) = [line for line in text.split("\n") if line.lstrip().startswith(">")]
    assert " ".join(marked.split()) == "> 15 | margin = scores[j] - correct - 1 # delta is 1"
    assert "One example at a time" not in text


def test_a_students_text_stays_text():
    place = Place(1, "`<img src=x>` is <b>wrong", code="def f(): return '<script>'")
    html = places_html(Verdict("f", "failed", 0, 1, places=[place], note="<i>so far"))
    assert not any(tag in html for tag in ("<img", "<script", "<b>wrong", "<i>"))


def test_a_trace_marks_the_entries_that_are_wrong(notebook):
    code = changed(SVM_TABLES, "y] = 0", "y] = 1")
    traced = trace(*notebook.judged(code))
    values = {step.line: step.values[0] for step in traced.steps if step.values}
    assert values[3].array.tolist() == [[3.2, 5.1, -1.7], [1.3, 4.9, 2.0], [2.2, 2.5, -3.1]]
    assert (values[3].is_right, values[7].is_right) == (True, False)
    assert np.array_equal(values[7].wrong, np.eye(3, dtype=bool))
    assert values[7].lesson_name == "violations"
    assert "1*" in trace_text(traced)
    assert "violations" in trace_html(traced)


def test_a_trace_of_right_code_marks_nothing_wrong(notebook):
    text = trace_text(trace(*notebook.judged(SVM_LOOPS)))
    assert "Its result is right" in text
    assert "✗" not in text


def test_a_trace_keeps_a_prediction_secret(notebook):
    text = trace_text(trace(*notebook.judged("def car_room_to_fall():\n    return 4.9 - 2.0")))
    assert "2.9" in text
    assert "1.9" not in text


def test_a_saved_file_gets_its_own_line_numbers_from_the_sandbox(tmp_path):
    top = "import numpy as np\nfrom past.builtins import xrange\n\n\n"
    code = changed(SVM_LOOPS, "range(num_train)", "xrange(num_train)", "j] += X", "j] = X")
    path = tmp_path / "linear_svm.py"
    path.write_text(top + code, encoding="utf-8")
    command = [sys.executable, "-m", "hingelab", "check", str(path), "--json"]
    output = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    (result,) = output["submissions"]
    assert result["exercises"][0]["places"][0]["line"] == 22
