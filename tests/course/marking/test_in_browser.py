"""Marking in Chromium, against a desk that each test starts. The export is the judge."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.desks import Marker, chromium, serving
from support.synthetic import dumps, solved

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
KINK = "/mark/written_kink"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def sit_down(browser):
    markers = []

    def sit_down(address, name="TA 1", path=KINK):
        markers.append(Marker(browser, address, name))
        markers[-1].visit(path)
        return markers[-1]

    yield sit_down
    for marker in markers:
        marker.page.context.close()
        assert not marker.errors


def kink(course):
    return {student: row["written_kink"] for student, row in course.export().items()}


def test_marking_by_keyboard(marked, address, sit_down):
    marker = sit_down(address)
    assert "Student #" in marker.answer and "opposite sides" in marker.page.inner_text("#question")
    marker.press("Enter")
    assert "no score yet" in marker.notice

    keys = {"straddle": "1", "Rounding": "0", "smaller": "f", "No idea": "2", "Hostile": "1"}
    for _ in keys:  # two keys an answer, and the identical pair is one answer
        marker.press(next(key for words, key in keys.items() if words in marker.answer), "Enter")
    expect(marker.page.locator("#count")).to_have_text("6 of 6 marked")
    expected = {"s1": "1", "s2": "0", "s3": "2", "s4": "1", "s5": "1", "s6": "1", "s7": "0"}
    assert kink(marked) == expected

    marker.press("ArrowRight")
    marker.find("Rounding")
    marker.press("s")
    marker.type("2,5")
    marker.press("Enter")
    assert "from 0 to 2" in marker.notice
    marker.press("Escape", "s")
    marker.type("0,5")
    marker.press("Escape", "c")
    marker.type("Think of the 2 probes.")
    marker.press("Enter", "ArrowRight")
    marker.find("straddle")
    marker.press("c")
    marker.type("probes")
    marker.press("ArrowDown", "Enter", "ArrowLeft", "a", "Escape")
    expect(marker.page.locator("#rubric-dialog")).to_be_hidden()
    marker.press("e", "Tab", "Control+a")
    marker.type("1,5")
    marker.press("Enter")
    expect(marker.page.locator("#notice")).to_contain_text("2 marks followed")
    assert kink(marked) == expected | {"s1": "1.5", "s2": "0.5", "s6": "1.5"}
    assert marked.student("s1").marks["written_kink"].comment == "Think of the 2 probes."

    marker.page.reload()
    marker.settle()
    marker.press("z", "z", "z")
    assert "Rounding" in marker.answer and kink(marked) == expected
    marker.press("n")
    assert marker.answer.startswith("s2")


def test_two_markers_get_different_answers_and_see_a_conflict(marked, address, sit_down):
    first, second = sit_down(address, "TA 1"), sit_down(address, "TA 2")
    for _ in range(2):
        texts = [marker.page.inner_text("#answer .rendered") for marker in (first, second)]
        assert texts[0] != texts[1]
        first.press("0", "Enter")
        second.press("0", "Enter")
    expect(second.page.locator("#done")).to_contain_text("The rest are with TA 1")
    first.press("0", "Enter")

    for marker in (first, second):
        marker.press("ArrowRight")
        marker.find("straddle")
    assert "TA 1 has this answer open too" in second.answer
    first.press("f", "Enter")
    second.press("1", "Enter")
    assert "Not saved. TA 1 has changed this mark meanwhile, to 2 points" in second.notice
    assert kink(marked) == dict.fromkeys(["s2", "s3", "s4", "s5", "s6", "s7"], "0") | {"s1": "2"}
    second.press("Enter")
    first.press("z")
    assert "Not undone. TA 2 has changed that mark" in first.notice
    assert kink(marked)["s1"] == "1"

    first.visit("/log")
    latest = first.page.locator("tbody tr").first.inner_text()
    assert "TA 2" in latest and "score 2 → 1" in latest


def test_a_regrade_during_marking(marked, address, sit_down):
    marker = sit_down(address)
    marker.find("straddle")
    marker.press("f", "Enter")
    marker.find("Rounding")
    marker.press("1")
    again = {"s1": "A second thought.", "s2": "A better idea."}
    marked.grade({name: dumps(solved(cells={"written_kink": again[name]})) for name in again})

    marker.press("Enter")
    assert "Not saved. The answer" in marker.notice and "A better idea." in marker.answer
    marker.press("Enter")  # the tick was for the old answer
    assert "no score yet" in marker.notice
    assert kink(marked).items() >= {("s1", ""), ("s2", "")}
    marker.press("2", "Enter")

    marker.visit("/review")
    assert (
        "A second thought." in marker.answer and "has changed since it was marked" in marker.answer
    )
    marker.press("2", "Enter")  # from full marks, less the second item
    expect(marker.page.locator("#count")).to_have_text("0 to review")
    assert kink(marked).items() >= {("s1", "1"), ("s2", "1")}


def test_a_cut_connection_loses_no_mark(marked, sit_down):
    with serving(marked.root) as address:
        marker = sit_down(address)
        marker.find("straddle")

        def lose_the_reply(route):
            route.fetch()
            route.abort()

        marker.page.route("**/api/save", lose_the_reply, times=1)
        marker.press("f", "Enter")
        assert "Not saved" in marker.notice and "straddle" in marker.answer
        marker.press("Enter")
        assert "Saved" in marker.notice
        marker.find("Rounding")

    marker.press("1", "Enter")
    assert "Not saved. The desk did not answer" in marker.notice
    marker.press("ArrowRight")
    assert "This mark is not saved" in marker.notice and "Rounding" in marker.answer
    assert kink(marked).items() >= {("s1", "2"), ("s2", "")}

    with serving(marked.root, port=urlsplit(address).port) as address:
        marker.press("Enter")
        assert "needs its token" in marker.notice
        marker.page.context.new_page().goto(address)
        marker.press("Enter")
    assert kink(marked)["s2"] == "1"


def test_hostile_markdown_stays_text_at_the_desk_and_in_feedback(marked, address, sit_down):
    marker = sit_down(address)
    page, asked = marker.page, []
    page.on("request", lambda request: asked.append(request.url))

    def assert_inert(within):
        text = page.inner_text(within)
        assert "a<b and c>d <script>window.ran=1</script>" in text and "pictures.invalid" in text
        assert page.evaluate("window.ran") is None
        active = "script, style, iframe, #injected, [onerror], [href^=javascript]"
        assert page.locator(within).locator(active).count() == 0
        assert page.locator(f"{within} mfrac").count() == 1
        assert page.locator(f"{within} p:dir(rtl)").count() == 1
        picture = page.locator(f"{within} img")
        assert picture.evaluate("picture => picture.naturalWidth") == 3000
        assert picture.bounding_box()["width"] < page.viewport_size["width"]

    marker.find("Hostile")
    assert_inert("#answer .rendered")
    with page.expect_popup() as opened:
        page.click("text=notes.txt")
    opened.value.wait_for_url("**/notes.txt")
    expect(opened.value.locator("body")).to_contain_text("<script>window.ran=1</script> Yet more")
    assert opened.value.evaluate("[window.origin, window.ran]") == ["null", None]
    with page.expect_download():  # last, as its own short-lived tab is a popup too
        page.click("text=notes.html")

    marker.press("1", "c")
    marker.type("<img src=x id=injected onerror=window.ran=1>")
    marker.press("Enter")
    marker.visit("/log")
    assert "id=injected" in page.inner_text("main") and page.locator("#injected").count() == 0
    assert kink(marked)["s6"] == "1"

    marked.run("hingelab", "feedback", "02_svm")
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for path in ("reports/02_svm.html", *(f"feedback/s{n}/02_svm/02_svm.html" for n in (7, 6))):
        page.goto((marked.root / path).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
    assert_inert("#written_kink")
    assert all(url.startswith((marker.site, "file:", "data:")) for url in asked)


def test_a_students_page_takes_an_override_extra_credit_and_a_comment(marked, address, sit_down):
    marker = sit_down(address, path="/students")
    page = marker.page
    assert "s7" not in page.inner_text("main")
    with page.expect_navigation():
        page.keyboard.press("n")
    page.click("text=s7")
    section = page.locator("#svm_loss_vectorized")
    expect(section).to_contain_text("reg * W")
    page.wait_for_selector("body[data-ready]")
    section.get_by_label("Override").fill("5")
    section.get_by_label("Extra").fill("0,25")
    section.get_by_label("Comment").fill("Only a slip.")
    page.keyboard.press("Enter")
    expect(section).to_contain_text("Not saved. The score must be from 0 to 4")
    section.get_by_label("Override").fill("4")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Saved")
    assert marked.export()["s7"]["svm_loss_vectorized"] == "4.25"
    assert marked.student("s7").marks["svm_loss_vectorized"].comment == "Only a slip."

    with page.expect_navigation():
        page.click("#notice button")
    assert marked.student("s7").marks["svm_loss_vectorized"].manual is None
