"""Marking in nbgrader's formgrader, in Chromium, against a server that the tests start."""

import json
import secrets
import shutil
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support.courses import ENVIRONMENT
from support.synthetic import blank, cell, dumps, solved

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

# No slash or quote, so that it can also name a file.
MARKUP = "<img src=x id=injected onerror=window.ran=1>"
SCRIPT = f"</pre></textarea>\n\n<script>window.ran=1</script>{MARKUP}[a](javascript:window.ran=1)"


def answering(text):
    return dumps(solved(cells={"written_kink": text, "written_wrong_labels": "YOUR ANSWER HERE"}))


def marked_up():
    raising = f"def car_room_to_fall():\n    raise ValueError({SCRIPT!r})"
    returning = f"def squared_hinge_tie(v):\n    return {SCRIPT!r}"
    notebook = solved(
        cells={
            "written_kink": f"$$ {SCRIPT} $$\n```\n{SCRIPT}",
            "title": SCRIPT,
            "car_room_to_fall_code": raising,
            "squared_hinge_tie_code": returning,
            "progress": f"%%html\n{SCRIPT}",
        }
    )
    data = {"text/html": SCRIPT, "application/javascript": "window.ran=1"}
    for name in ("car_room_to_fall", "car_room_to_fall_code", "progress"):
        cell(notebook, name)["outputs"] = [{"output_type": "display_data", "data": data}]
    cell(notebook, "written_kink")["attachments"] = {MARKUP: {"image/png": f'AA">{MARKUP}'}}
    cell(notebook, "setup")["metadata"]["nbgrader"]["grade_id"] = f'">{MARKUP}'
    notebook["cells"].append({"cell_type": "raw", "metadata": {}, "source": SCRIPT})
    return dumps(notebook)


class Formgrader:
    def __init__(self, course, page, url):
        self.course, self.page, self.url = course, page, url

    def visit(self, path):
        self.page.goto(f"{self.url}/formgrader/{path}", wait_until="networkidle")

    def open(self, student):
        ((notebook,),) = self.course.sql(f"""SELECT n.id FROM submitted_notebook n JOIN
            submitted_assignment a ON a.id = n.assignment_id WHERE student_id LIKE '{student}'""")
        self.visit(f"submissions/{notebook}/")

    def enter(self, field, text):
        with self.page.expect_response(lambda response: response.request.method == "PUT") as saved:
            self.page.fill(f"#{field}", text)
            self.page.locator(f"#{field}").blur()
        assert saved.value.ok

    def press(self, row, button, outcome="Success"):
        self.page.locator("tr", has_text=row).locator(f".{button} a").click()
        expect(self.page.locator(".modal-title")).to_have_text(outcome, timeout=120_000)


@pytest.fixture(scope="module")
def server(new_course, tmp_path_factory):
    course, state = new_course(), tmp_path_factory.mktemp("jupyter")
    download = course.download(
        {
            "marked": answering("The probes straddle the kink."),
            "changing": answering("A first thought."),
            "blank": dumps(blank()),
            f"script{MARKUP}": marked_up(),
        }
    )
    (download / f"script{MARKUP}" / "02_svm.ipynb").rename(
        download / f"script{MARKUP}" / f"{MARKUP}.ipynb"
    )
    (download / f"broken{MARKUP}").mkdir()
    (download / f"broken{MARKUP}" / f"{MARKUP}.ipynb").write_text(SCRIPT)
    (download / f"{MARKUP}.txt").write_text("nobody's")
    course.grade(download)

    token = secrets.token_hex()
    folders = {f"JUPYTER_{kind}_DIR": str(state) for kind in ("RUNTIME", "CONFIG", "DATA")}
    options = ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root"]
    environment = ENVIRONMENT | folders | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(
        ["jupyter-server", *options], cwd=course.root, env=environment
    ) as running:
        try:
            deadline = time.monotonic() + 120
            while not list(state.glob("jpserver-*.html")):  # written after the .json
                assert running.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            port = json.loads(next(state.glob("jpserver-*.json")).read_text())["port"]
            yield course, f"http://127.0.0.1:{port}", token
        finally:
            running.kill()


@pytest.fixture(scope="module")
def formgrader(server):
    course, url, token = server

    def only_ours(route):
        address = route.request.url
        is_ours = address.startswith(f"{url}/") or urlsplit(address).scheme == "file"
        route.continue_() if is_ours else route.abort()

    with sync_playwright() as playwright:
        no_lookups = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        path = shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=path, args=[no_lookups]).new_page()
        page.context.route("**/*", only_ours)
        page.goto(f"{url}/formgrader/gradebook?token={token}")
        yield Formgrader(course, page, url)


def test_marks_comments_and_extra_credit_outlast_a_regrade(formgrader):
    course, page = formgrader.course, formgrader.page
    rows = course.export()
    assert (rows["blank"]["status"], rows["blank"]["total"]) == ("graded", "0")
    assert (rows["marked"]["status"], rows["marked"]["total"]) == ("awaiting marking", "")

    formgrader.open("marked")
    expect(page.get_by_text("The probes straddle the kink.")).to_be_in_viewport()
    expect(page.locator("input.needs_manual_grade")).to_have_id("written_kink")
    formgrader.enter("written_kink", "1.5")
    formgrader.enter("written_kink-comment", "Say why h < 2e-6 helps.")
    formgrader.enter("svm_loss_naive_extra_credit", "0.25")
    formgrader.enter("svm_loss_naive_code-comment", "Neat loops.")
    formgrader.open("changing")
    formgrader.enter("written_kink", "2")

    resaved = answering("The probes straddle the kink.") + b"\n"
    course.grade({"marked": resaved, "changing": answering("A second thought.")})
    with page.expect_response(lambda response: response.request.method == "PUT") as stale:
        page.fill("#written_kink", "1")  # in the tab that still shows the first thought
        page.locator("#written_kink").blur()
    assert stale.value.status == 404
    rows = course.export()
    marked = [rows["marked"][key] for key in ("written_kink", "svm_loss_naive", "total")]
    assert marked == ["1.5", "4.25", "21.75"]
    assert (rows["changing"]["status"], rows["changing"]["total"]) == ("awaiting marking", "")
    for text in ("21.75 / 24", "Say why h &lt; 2e-6 helps.", "Neat loops."):
        assert text in course.page("marked")

    formgrader.open("changing")
    expect(page.get_by_text("A second thought.")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator(".mark-graded:visible").click()
    course.run("hingelab", "feedback", "02_svm")
    assert "22 / 24" in course.page("changing")

    formgrader.open("marked")
    course.mark("marked", "written_wrong_labels", score=0.5)
    formgrader.open("marked")
    expect(page.locator("#written_wrong_labels")).to_have_value("0.5")


def test_the_generate_and_autograde_buttons(formgrader):
    course, handout = formgrader.course, formgrader.course.root / "assignments/02_svm/02_svm.ipynb"
    before = handout.stat().st_mtime_ns
    formgrader.visit("manage_assignments")
    formgrader.press("02_svm", "assign")
    assert handout.stat().st_mtime_ns == before

    pasted = solved()
    pasted["cells"].append(cell(pasted, "svm_loss_naive_code"))
    for student, content in {"repaired": dumps(pasted), "unreadable": b"%PDF-1.7"}.items():
        folder = course.root / "submitted" / student / "02_svm"
        folder.mkdir(parents=True)
        (folder / "Copy of 02_svm.ipynb").write_bytes(content)
        formgrader.visit("manage_submissions/02_svm")
        formgrader.press(student, "autograde", "Success" if student == "repaired" else "Error")
    expect(formgrader.page.locator(".modal")).to_contain_text("has no score")
    expect(formgrader.page.locator(".modal")).to_contain_text("it is a PDF")
    expect(formgrader.page.locator("tr", has_text="repaired")).to_contain_text("20 / 24")
    assert not course.sql("SELECT * FROM student WHERE id = 'unreadable'")


def test_the_validate_button_does_not_run_a_submission(formgrader, server):
    _, url, token = server
    answer = formgrader.page.request.post(
        f"{url}/assignments/validate",
        params={"path": "submitted/marked/02_svm/02_svm.ipynb"},
        headers={"Authorization": f"token {token}"},
    ).json()
    assert not answer["success"] and "so it was not run" in answer["value"]


def test_no_students_markup_runs_or_is_rendered(formgrader):
    course, page = formgrader.course, formgrader.page

    def assert_inert(shown_as_text):
        assert shown_as_text in page.locator("body").text_content()
        assert page.evaluate("window.ran") is None
        assert page.locator("#injected, a[href^='javascript:window']").count() == 0

    formgrader.open("script%")
    assert_inert("<script>window.ran=1</script>")
    for path in ("manage_submissions/02_svm", "manage_students", "gradebook/02_svm/02_svm"):
        formgrader.visit(path)
        assert_inert("id=injected")
    for path in [
        course.root / "reports/02_svm.html",
        *course.root.glob("feedback/*injected*/*/*.html"),
    ]:
        page.goto(path.as_uri())
        assert_inert(MARKUP)
        assert page.locator("script, img").count() == 0
    page.goto("about:blank")
    page.set_content(MARKUP)  # the markup does run where nothing stops it
    page.wait_for_function("window.ran")
