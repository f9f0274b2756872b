"""`reveal`: one reference or one model answer, for someone who learns alone and has had a try."""

import sys
from pathlib import Path
from types import FrameType
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from hingelab.notebooks.answers import written_answers
from hingelab.notebooks.shipped import OUTLINE_FILE, is_one_file, read_outline
from hingelab.sandbox.wire import Function
from hingelab.student import kernel
from hingelab.student.notebook import judge_live, say
from hingelab.student.saved import saved_notebooks, work_on
from hingelab.student.self_study import ANSWERS_FILE, unseal

NO_ANSWERS = (
    "This copy of the course holds no answers, so there is nothing to reveal. They come with a "
    "self-study site, and with a folder that `hingelab start` makes from a clone of the course."
)


def reveal(what: Function | int, insist: bool = False) -> None:
    """Show an exercise's reference, `reveal(function)`, or a model answer, `reveal(1)`.

    It waits until your function passes, or you have saved an answer of your own, unless you insist.
    """
    if is_one_file() or not (Path(ANSWERS_FILE).is_file() and Path(OUTLINE_FILE).is_file()):
        say(NO_ANSWERS)
    elif callable(what):
        _reveal_reference(what, sys._getframe(1), unseal(Path(ANSWERS_FILE)), insist)
    else:
        _reveal_answer(what, unseal(Path(ANSWERS_FILE)), insist)


def _reveal_reference(
    function: Function, caller: FrameType, sealed: dict[str, Any], insist: bool
) -> None:
    name, assignment = kernel.exercise_of(function, caller)
    if name not in sealed["references"]:
        say(f"{name} is an exercise of {assignment.id}. Run this in that notebook's own folder.")
    elif insist or judge_live(assignment, name, function).status == "passed":
        _show(f"**One way to write `{name}`**\n\n````python\n{sealed['references'][name]}\n````")
    else:
        say(
            f"{name} does not pass its check yet. Try hint({name}) and trace({name}) first. "
            f"To see the reference anyway: reveal({name}, insist=True)"
        )


def _reveal_answer(number: object, sealed: dict[str, Any], insist: bool) -> None:
    assignment = read_outline(Path())
    questions = dict(enumerate(assignment.written_points, 1))
    if type(number) is not int or number not in questions:
        known = ", ".join(map(str, questions)) or "none in this notebook"
        say(f"Pass a function, with no quotes and no ( ), or the number of a question ({known}).")
        return
    saved = work_on(assignment, saved_notebooks([]), [])
    own = written_answers(assignment, saved.cells if saved else []).get(questions[number])
    if not insist and not (own and own.text):
        say(
            f"The saved notebook has no answer to question {number} yet. Write yours and save, "
            f"then run this again. To see the model answer anyway: reveal({number}, insist=True)"
        )
        return
    answer = sealed["answers"][questions[number]]
    lines = [f"**A model answer to question {number}**", "", answer["text"]]
    if answer["rubric"]:
        lines += ["", "**Mark your own**", ""]
        lines += [f"- [{points:g}] {text}" for points, text in answer["rubric"]]
    _show("\n".join(lines))


def _show(markdown: str) -> None:
    if get_ipython():
        display({"text/markdown": markdown, "text/plain": markdown}, raw=True)
    else:
        print(markdown)
