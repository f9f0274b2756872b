"""Marks, rubrics and the log, through the calls that the desk's pages make."""

import shutil
from contextlib import contextmanager
from copy import deepcopy

import pytest

from support.desks import Client, serving
from support.released import released_course
from support.synthetic import cell, dumps, solved

KINK, CODE = "written_kink", "svm_loss_vectorized"


def kink(course, *students):
    everybody = course.students()
    return [everybody[student].standing.written[KINK] for student in students]


@contextmanager
def as_formgrader(course, student, name):
    """nbgrader's own row, saved as its handler does."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course.root}/gradebook.db", "hingelab") as gradebook:
        grade = gradebook.find_grade(name, "02_svm", "02_svm", student)
        yield grade
        grade.needs_manual_grade = grade.manual_score is None and grade.auto_score is None
        gradebook.db.commit()


def test_marks_follow_every_change_of_the_rubric_and_its_undoing(marked, address):
    desk, everybody = Client(address), ("s1", "s2", "s3", "s4", "s5")
    desk.tick("s1", KINK, 1)
    desk.tick("s2", KINK, 1, 2)
    desk.save(desk.card("s3", KINK), items=[0])
    desk.save(desk.card("s4", KINK), score="1")
    assert kink(marked, *everybody) == [1, 2, 2, 1, None]

    stale = desk.card("s5", KINK)
    changes = {1: {"points": "0,75"}, 3: {"text": "Blames rounding.", "points": "-1"}}
    reweighed = desk.edit_rubric(stale, changes)["action"]
    assert kink(marked, *everybody) == [0.75, 1.75, 2, 1, None]
    assert "rubric has changed" in desk.save(stale, 409, items=[])["error"]
    desk.edit_rubric(stale, {1: {"points": "2"}}, 409)
    assert not desk.edit_rubric(stale, {3: changes[3]})["action"]  # sent twice, added once
    desk.call("undo", action=desk.edit_rubric(stale, {2: {"text": "Another item."}})["action"])
    assert kink(marked, *everybody) == [0.75, 1.75, 2, 1, None]
    desk.edit_rubric(desk.card("s5", KINK), {2: {"points": "3"}}, 400)
    desk.tick("s5", KINK, 1, 3)
    removed = desk.edit_rubric(desk.card("s5", KINK), {2: {"removed": True}})["action"]
    assert kink(marked, *everybody) == [0.75, 0.75, 2, 1, 0]

    desk.call("undo", action=removed)
    desk.call("undo", action=reweighed)
    desk.call("undo", action=reweighed)  # a repeated request does nothing more
    assert kink(marked, *everybody) == [1, 2, 2, 1, 1]


def test_identical_answers_are_marked_together_unless_one_has_its_own_mark(marked, address):
    desk = Client(address)
    card = desk.card("s4", KINK)
    assert card["twins"] == 1 and desk.card("s1", KINK)["twins"] == 0
    action = desk.save(card, score="0.5", twins=card["group"])["action"]
    assert kink(marked, "s4", "s5") == [0.5, 0.5]
    desk.call("undo", action=action)
    assert kink(marked, "s4", "s5") == [None, None]

    Client(address, "TA 2").save(desk.card("s5", KINK), score="2")
    assert desk.save(card, score="0", twins=card["group"])["message"] == "Gave 0 points."
    assert kink(marked, "s4", "s5") == [0, 2]


def test_what_formgrader_erases_or_overwrites_is_asked_about_before_the_export(marked, address):
    desk = Client(address)
    desk.tick("s1", KINK, 1)
    desk.tick("s2", KINK, 1, 2)
    with as_formgrader(marked, "s1", KINK) as grade:  # a tab that was opened before the mark
        assert grade.score == 1
        grade.manual_score, grade.extra_credit = None, "0.25"
    with as_formgrader(marked, "s2", KINK) as grade:
        grade.manual_score = "0.5"
    with as_formgrader(marked, "s3", KINK) as grade:  # a first mark is no loss
        grade.manual_score = "1.5"
    refusal = marked.run("hingelab", "export", "02_svm", status=1).stderr
    assert "s1, written_kink: Formgrader erased the score of 1." in refusal
    assert "replaced the score of 2 with 0.5" in refusal and "s3" not in refusal
    assert "1.5 points, last changed by Formgrader" in desk.card("s3", KINK)["answer"]

    def to_review():
        return desk.call("open", queue="review", move="unmarked")["progress"]["total"]

    assert to_review() == 2
    desk.save(desk.card("s1", KINK), restore=True)
    accepted = desk.save(desk.card("s2", KINK), score="0.5")["action"]
    assert to_review() == 0
    desk.edit_rubric(desk.card("s1", KINK), {1: {"points": "1.5"}})
    rows = marked.export()
    assert [rows[student][KINK] for student in ("s1", "s2", "s3")] == ["1.75", "0.5", "1.5"]
    desk.call("undo", action=accepted)
    assert to_review() == 1

    desk.save(desk.card("s7", CODE), comment="Half.")
    marked.mark("s7", CODE, comment="Half. See the notes.")  # adding loses nothing
    assert to_review() == 1
    marked.mark("s7", CODE, comment="Other words.")
    refusal = marked.run("hingelab", "export", "02_svm", status=1).stderr
    assert f"s7, {CODE}: Formgrader replaced the comment “Half. See the notes.”" in refusal
    desk.save(desk.card("s7", CODE), restore=True)
    assert marked.student("s7").marks[CODE].comment == "Half. See the notes."


def test_marks_follow_the_source_and_its_points_while_the_desk_is_open(marked):
    with serving(marked.root) as address:
        desk = Client(address)
        desk.tick("s1", KINK, 1)
        desk.save(desk.card("s2", KINK), score="2")
        desk.edit_rubric(desk.card("s1", KINK), {2: {"text": "Reworded at the desk."}})
        stale = desk.card("s3", KINK)
        with marked.editing_source() as notebook:
            cell(notebook, KINK)["metadata"]["nbgrader"]["points"] = 1
        marked.grade()
        assert kink(marked, "s1", "s2") == [0.5, None]
        desk.save(stale, 409, score="1")
        assert "from 0 to 1" in desk.save(desk.card("s2", KINK), 400, score="2")["error"]

    marked.edit("source/02_svm/02_svm.ipynb", "- [1] Explains", "- [1.5] Now: ")
    marked.edit("source/02_svm/02_svm.ipynb", "- [1] Gives", "- [0.5] Gives")
    with serving(marked.root) as address:
        first, second = Client(address).card("s1", KINK)["rubric"]["items"]
    assert first["text"].startswith("Now: ") and first["points"] == 0.75
    assert (second["text"], second["points"]) == ("Reworded at the desk.", 0.25)
    assert kink(marked, "s1") == [0.75]


def test_a_task_is_marked_and_a_question_worth_nothing_is_not_waited_for(marked):
    scheme = "=== BEGIN MARK SCHEME ===\nA secret.\n\nRubric:\n- [2] Is clear.\n- [3] Is right.\n"
    flags = {"grade": False, "solution": False, "task": True, "locked": True}
    with marked.editing_source() as notebook:
        task = deepcopy(cell(notebook, KINK)) | {"id": "poster"}
        task["source"] = f"Present a poster.\n\n{scheme}=== END MARK SCHEME ==="
        task["metadata"]["nbgrader"] |= flags | {"grade_id": "poster", "points": 5}
        notebook["cells"].append(task)
        cell(notebook, KINK)["metadata"]["nbgrader"]["points"] = 0
    assert "hingelab grade" in marked.run("hingelab", "mark", "02_svm", status=1).stderr
    marked.grade()

    with serving(marked.root) as address:
        desk = Client(address)
        assert "def svm_loss_naive" in desk.card("s1", "poster")["answer"]
        desk.tick("s1", "poster", 2, comment="Too small to read.")
        desk.save(desk.card("s1", "written_wrong_labels"), score="0")
        desk.save(desk.card("s2", KINK), comment="Not quite.", queue=KINK)
        assert b"Worth 0 points" in desk.request("/")[2]
    marked.grade()
    assert marked.student("s1").standing.total() == 23 and "Not quite." in marked.page("s2")
    page = marked.page("s1")
    assert "Is right." in page and "Too small to read." in page
    assert "A secret" not in page and "Is clear" not in page


def test_a_comment_on_mended_code_is_in_the_review_queue_and_off_the_page(marked, address):
    desk = Client(address)
    desk.save(desk.card("s7", CODE), comment="Wrong: half the penalty.")
    blanks = dict.fromkeys([KINK, "written_wrong_labels"], "YOUR ANSWER HERE")
    ids = "SELECT grade.id, name FROM grade JOIN base_cell ON base_cell.id = cell_id"
    in_a_formgrader_tab = set(marked.sql(ids))
    marked.grade({"s7": dumps(solved(cells=blanks))})
    # Such a tab saves by id, so it can no longer mark the code that it does not show.
    assert [name for _, name in in_a_formgrader_tab - set(marked.sql(ids))] == [CODE]
    assert "half the penalty" not in marked.page("s7")
    card = desk.call("open", queue="review", move="unmarked")["card"]
    assert (card["cell"], card["mark"]["comment"]) == (CODE, "Wrong: half the penalty.")
    assert desk.save(card, comment="", queue="review")["view"]["progress"]["total"] == 0
    assert marked.student("s7").standing.total() == 20


def test_marks_of_the_released_version_appear_at_the_desk(tmp_path):
    course = released_course(tmp_path / "course")
    with serving(course.root) as address:
        desk = Client(address)
        card, seen = None, []
        for _ in range(desk.call("open", queue=KINK, move="next")["progress"]["total"]):
            at = {"student": card["student"], "cell": KINK} if card else {}
            card = desk.call("open", queue=KINK, move="next", **at)["card"]
            seen.append((card["mark"]["score"], card["mark"]["comment"]))
            assert desk.request(f"/student/{card['student']}")[0] == 200
    given = course.sql(f"""SELECT manual_score, coalesce(manual_comment, '') FROM grade
        JOIN base_cell AS graded ON graded.id = grade.cell_id AND graded.name = '{KINK}'
        JOIN comment ON comment.notebook_id = grade.notebook_id
        JOIN base_cell AS noted ON noted.id = comment.cell_id AND noted.name = '{KINK}'
        WHERE manual_score NOT NULL""")
    assert len(given) > 2 and sorted(given) == sorted(m for m in seen if m[0] is not None)


@pytest.fixture(scope="module")
def guarded(small_class, tmp_path_factory):
    root = shutil.copytree(small_class.root, tmp_path_factory.mktemp("desk") / "course")
    with serving(root) as address:
        yield Client(address)


@pytest.mark.parametrize(
    "headers",
    [
        {"Cookie": None},
        {"Origin": None},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "desk.invalid", "Origin": "http://desk.invalid"},
    ],
)
def test_a_request_without_the_token_or_from_another_site_changes_nothing(guarded, headers):
    card = guarded.card("s1", KINK)
    mark = {name: card[name] for name in ("student", "cell", "version")} | {"score": "2"}
    assert guarded.request("/api/save", mark, **headers)[0] == 403
    assert guarded.card("s1", KINK)["mark"]["score"] is None


def test_every_page_needs_the_token(guarded):
    handle = guarded.card("s1", KINK)["student"]
    for path in ("/", "/review", "/students", "/log", f"/mark/{KINK}", f"/student/{handle}"):
        assert guarded.request(path)[0] == 200
        assert guarded.request(f"{path}?token=wr%C3%B6ng", Cookie=None)[0] == 403
    status, headers, _ = guarded.request(f"/?token={guarded.token}", Cookie=None)
    assert (status, headers["Location"]) == (302, "/") and "HttpOnly" in headers["Set-Cookie"]
    assert guarded.request(f"/file/{handle}/../../../gradebook.db")[0] == 404
