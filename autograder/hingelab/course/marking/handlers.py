"""The desk's pages, and the calls that its scripts make."""

import json
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from tornado.ioloop import IOLoop
from tornado.web import HTTPError

from hingelab.checks.verdicts import Verdict
from hingelab.course.grading.records import Record
from hingelab.course.grading.totals import read_class
from hingelab.course.marking import editing, history, queues, saving, views
from hingelab.course.marking.desk import Conflict
from hingelab.course.marking.guard import Guarded
from hingelab.course.nbgrader.marks import Row
from hingelab.course.reports import places, tutoring
from hingelab.course.reports.pages import PAGES
from hingelab.errors import GraderError, UserError

# What a browser may show in place. Any other file, such as HTML or SVG, is only downloaded.
SHOWN = {
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    **dict.fromkeys((".txt", ".md", ".py", ".tex", ".csv"), "text/plain; charset=utf-8"),
}


class Page(Guarded):
    def show(self, template: str, queue: str = "", **values: Any) -> None:
        page = PAGES.get_template(template).render(
            desk=self.desk, names=self.names, path=self.request.path, queue=queue, **values
        )
        self.write(page.encode(errors="replace"))


class Overview(Page):
    def get(self) -> None:
        with self.desk.transaction():
            by_question = {cell: queues.read_queue(self.desk, cell) for cell in self.desk.models}
            to_review = len(queues.read_queue(self.desk, queues.REVIEW).rows)
        self.show("overview.html", queues=by_question, to_review=to_review)


class Marking(Page):
    def get(self, queue: str = queues.REVIEW) -> None:
        if queue != queues.REVIEW and queue not in self.desk.maxima:
            raise HTTPError(404)
        self.show("mark.html", queue)


class Students(Page):
    def get(self) -> None:
        desk = self.desk
        with desk.transaction():
            pass  # for who has been graded since the last request
        everybody = read_class(desk.course, desk.assignment, check_work=False)
        students = [(desk.label(student.id, self.names), student) for student in everybody]
        self.show("students.html", students=sorted(students, key=lambda pair: pair[0].casefold()))


class OneStudent(Page):
    async def get(self, handle: str) -> None:
        desk = self.desk
        note = await self._run_tutor(handle)
        everybody = read_class(desk.course, desk.assignment, check_work=False)
        with desk.transaction():
            student = desk.student(handle)
            states = {cell: views.read_state(desk, desk.row(student, cell)) for cell in desk.maxima}
            verdicts = views.verdicts_of(desk, student)
        self.show(
            "student.html",
            label=desk.label(student, self.names),
            standing=next(each.standing for each in everybody if each.id == student),
            record=desk.records[student],
            work=views.read_work(desk, student),
            states=states,
            verdicts=verdicts,
            tutor_note=note,
        )

    async def _run_tutor(self, handle: str) -> str:
        """In a thread, so that colleagues go on marking. Returns why it could not, if so."""
        desk = self.desk
        with desk.transaction():
            student = desk.student(handle)
            record, fingerprint = desk.records[student], desk.fingerprints[student]
            known = places.read_places(desk.db, desk.assignment.id, student)
        if known or not tutoring.needs_tutor(record):
            return ""
        try:
            verdicts = await IOLoop.current().run_in_executor(None, self._locate, record)
        except (UserError, GraderError) as error:
            cause = str(error).partition(". ")[0]  # the rest is advice on grading
            return f"The tutor could not look for the lines that are wrong. {cause}"
        with desk.transaction():
            places.save_places(desk.db, desk.assignment.id, student, fingerprint, verdicts)
        return ""

    def _locate(self, record: Record) -> list[Verdict]:
        with tutoring.open_tutor(self.desk.course, self.desk.assignment) as tutor:
            return tutor.locate(record)


class Log(Page):
    def get(self) -> None:
        handle, before = self.get_argument("student", ""), self.get_argument("before", "0")
        if not before.isdecimal():
            raise HTTPError(404)
        with self.desk.transaction():
            student = handle and self.desk.student(handle)
            entries, older = history.read_log(self.desk, student, int(before))
        self.show("log.html", entries=entries, older=older, student=student)


class Attachment(Guarded):
    def get(self, handle: str, name: str) -> None:
        with self.desk.transaction():
            student = self.desk.student(handle)
        file = views.read_work(self.desk, student).files.get(name)
        if not file:
            raise HTTPError(404)
        content, path = file.read(), PurePosixPath(name)
        kind = SHOWN.get(path.suffix.lower())
        disposition = "inline" if kind else "attachment"
        self.set_header("Content-Type", kind or "application/octet-stream")
        self.set_header(
            "Content-Disposition", f"{disposition}; filename*=UTF-8''{quote(path.name)}"
        )
        # An origin of its own, in which nothing runs.
        self.set_header("Content-Security-Policy", "sandbox; default-src 'none'")
        self.write(content)


class Calls(Guarded):
    """Each is one transaction, and is answered only once that is committed."""

    def post(self, call: str) -> None:
        try:
            self.asked = json.loads(self.request.body)
            self.tab, self.who = str(self.asked["tab"]), self.asked["who"].strip()[:60]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise UserError("The request does not say who is marking. Reload the page.") from None
        calls = {
            "open": self._open,
            "save": self._save,
            "rubric": self._rubric,
            "undo": self._undo,
            "hold": self._hold,
            "leave": self._leave,
        }
        if call not in calls:
            raise HTTPError(404)
        with self.desk.transaction():
            answer = calls[call]()
        self.write(answer)

    def _row(self) -> Row:
        return self.desk.row(self.desk.student(self.asked["student"]), self.asked["cell"])

    def _row_if_there(self) -> Row | None:
        try:
            return self._row() if "student" in self.asked else None
        except Conflict:
            return None

    def _view(self, at: Row | None, move: str) -> dict[str, Any]:
        return views.view(self.desk, self.asked["queue"], at, move, self.tab, self.who, self.names)

    def _open(self) -> dict[str, Any]:
        return self._view(self._row_if_there(), self.asked["move"])

    def _save(self) -> dict[str, Any]:
        fields = saving.Draft.__dataclass_fields__.keys() & self.asked.keys()
        draft = saving.Draft(**{name: self.asked[name] for name in fields})
        in_queue = "queue" in self.asked
        action, message = saving.save(self.desk, self.who, self._row(), draft, in_queue)
        row = self._row()
        view = self._view(row, "unmarked") if in_queue else None
        return {
            "action": action,
            "message": message,
            "version": self.desk.version(row),
            "view": view,
        }

    def _rubric(self) -> dict[str, Any]:
        cell, items = self.asked["cell"], self.asked["items"]
        action, message = editing.edit_rubric(self.desk, self.who, cell, items)
        return {"action": action, "message": message}

    def _undo(self) -> dict[str, Any]:
        message, row = history.undo(self.desk, self.who, self.asked["action"])
        at = row and {"student": self.desk.handle(row.student), "cell": row.cell}
        return {"message": message, "at": at}

    def _hold(self) -> dict[str, Any]:
        row = self._row_if_there()
        queues.hold(self.desk, self.tab, self.who, row)
        queue = queues.read_queue(self.desk, self.asked["queue"])
        held = queues.others_at_work(self.desk, self.tab)
        return views.progress(self.desk, queue, row, held, self.who)

    def _leave(self) -> dict[str, Any]:
        queues.hold(self.desk, self.tab, self.who, None)
        return {}
