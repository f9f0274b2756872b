"""What the desk shows of an answer, a student and a queue."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from hingelab.archives import File
from hingelab.checks.verdicts import Verdict
from hingelab.course.grading import records
from hingelab.course.grading.handed_in import handed_in
from hingelab.course.marking import queues
from hingelab.course.marking.desk import Desk, stamp
from hingelab.course.marking.queues import REVIEW, Queue
from hingelab.course.marking.rubric import Rubric
from hingelab.course.marking.saving import describe, rubric_of, twins_version
from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.marks import Overwritten, Row
from hingelab.course.reports.markup import render_line
from hingelab.course.reports.pages import PAGES, question_html
from hingelab.course.reports.places import read_places
from hingelab.errors import UserError
from hingelab.notebooks.answers import Written

MOST_COMMENTS = 300


@dataclass(frozen=True)
class Work:
    handle: str
    answers: dict[str, Written]
    other_words: list[Written] = field(default_factory=list)
    files: dict[str, File] = field(default_factory=dict)
    problem: str = ""


def read_work(desk: Desk, student: str) -> Work:
    handle = desk.handle(student)
    try:
        given = handed_in(desk.course, desk.assignment, student)
    except (UserError, OSError):
        written = desk.records[student].written
        answers = {name: Written(text or "", text is not None) for name, text in written.items()}
        problem = "Their files can no longer be read. This is the text as it was graded."
        return Work(handle, answers, problem=problem)
    return Work(handle, given.answers, given.other_words, {file.name: file for file in given.files})


@dataclass(frozen=True)
class State:
    """How one mark stands."""

    row: Row
    status: str
    reason: str
    lost: list[Overwritten]
    rubric: Rubric

    @property
    def rubric_version(self) -> str:
        return stamp(self.rubric)


def read_state(desk: Desk, row: Row) -> State:
    reason, status = "", "Not marked" if row.state.pending else ""
    if row.mark.score is not None or row.mark.extra or row.mark.comment:
        marker = marks.last_marker(desk.db, desk.assignment.id, row)
        status = describe(row.mark) + (f", last changed by {marker}" if marker else "")
    if row.state.reason in records.REVIEW:
        reason = f"{records.REASONS[row.state.reason]} Saving confirms what stands here."
    lost = marks.overwritten(desk.db, desk.assignment, row)
    return State(row, status, reason, lost, rubric_of(desk, row.cell))


def verdicts_of(desk: Desk, student: str) -> list[Verdict]:
    located = read_places(desk.db, desk.assignment.id, student)
    return located.get(student) or list(desk.records[student].result.exercises)


def progress(
    desk: Desk, queue: Queue, at: Row | None, held: dict[str, str], who: str
) -> dict[str, Any]:
    others = {held[key] for key in map(desk.identity, queue.rows) if key in held} if held else set()
    total = len(queue.rows)
    done = total - sum(queue.waiting)
    words = f"{total} to review" if queue.name == REVIEW else f"{done} of {total} marked"
    if queue.is_for_reading:
        done = min((queue.position(at) or 0) + 1, total)
        words = f"{done} of {total}"
    return {"done": done, "total": total, "words": ", with ".join([words, *sorted(others - {who})])}


def card(desk: Desk, row: Row, class_rows: list[Row], holder: str, names: bool) -> dict[str, Any]:
    """`class_rows` are everybody's, for the same question."""
    state, record = read_state(desk, row), desk.records[row.student]
    draw: Any = PAGES.get_template("card.html").module
    work, verdict, rubric, twins = None, None, None, []
    if model := desk.models.get(row.cell):
        work = read_work(desk, row.student)
        rubric = _rubric(state, class_rows) if desk.maxima[row.cell] else None
        question = draw.question(desk.title(row.cell), question_html(model.question), model.text)
        # Not while submitted/ holds newer work than was graded, which the twins would not share.
        if records.shortened(work.answers[row.cell].text) == record.written[row.cell]:
            twins = desk.twins(row, class_rows)
    else:
        verdict = next(each for each in verdicts_of(desk, row.student) if each.name == row.cell)
        question = draw.checks(verdict)
    label, handle = desk.label(row.student, names), desk.handle(row.student)
    is_task = desk.assignment.is_task(row.cell)
    comments = Counter(each.mark.comment for each in class_rows if each.mark.comment)
    return {
        "student": handle,
        "cell": row.cell,
        "version": desk.version(row),
        "given": desk.given_for(row),
        "question": question,
        "answer": draw.answer(label, handle, state, holder, record, work, verdict, is_task),
        "maximum": desk.maxima[row.cell],
        "automatic": row.state.automatic,
        "mark": row.mark._asdict(),
        "lost": bool(state.lost),
        "rubric": rubric,
        "twins": len(twins),
        "group": twins_version(desk, twins) if twins else None,
        "comments": [text for text, _ in comments.most_common(MOST_COMMENTS)],
    }


def _rubric(state: State, class_rows: list[Row]) -> dict[str, Any]:
    uses = Counter(item for row in class_rows for item in row.mark.items or ())
    items = [
        vars(item) | {"html": render_line(item.text), "uses": uses[item.id]}
        for item in state.rubric.items
    ]
    return {"version": state.rubric_version, "maximum": state.rubric.maximum, "items": items}


def nothing_left(desk: Desk, name: str, holders: list[str]) -> str:
    """Points to the other queues in which something waits."""
    addresses = {cell: f"/mark/{quote(cell)}" for cell in desk.models} | {REVIEW: "/review"}
    waiting = [
        ("Review" if other == REVIEW else desk.title(other), address, count)
        for other, address in addresses.items()
        if other != name and (count := sum(queues.read_queue(desk, other).waiting))
    ]
    draw: Any = PAGES.get_template("card.html").module
    return str(draw.done(holders, waiting))


def view(
    desk: Desk, name: str, at: Row | None, move: str, tab: str, who: str, names: bool
) -> dict[str, Any]:
    """Moves a marker on from `at` in the queue called `name`, and gives all that they then see."""
    queue, held = queues.read_queue(desk, name), queues.others_at_work(desk, tab)
    row = at
    if move in ("next", "previous"):
        row = queues.neighbour(queue, at, 1 if move == "next" else -1)
    elif queue.is_for_reading and (move == "unmarked" or not at):
        row = queues.neighbour(queue, at, 1)
    elif move == "unmarked" or not at:
        row = queues.next_waiting(desk, queue, at, held)
    queues.hold(desk, tab, who, row)
    shown = {"progress": progress(desk, queue, row, held, who), "card": None, "done": ""}
    if row:
        class_rows = queue.rows if name == row.cell else desk.rows(row.cell)
        return shown | {
            "card": card(desk, row, class_rows, held.get(desk.identity(row), ""), names)
        }
    holders = {
        held[desk.identity(each)]
        for each, waits in zip(queue.rows, queue.waiting, strict=True)
        if waits
    }
    return shown | {"done": nothing_left(desk, name, sorted(holders))}
