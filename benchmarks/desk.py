"""Times the marking desk with a large synthetic class, in Chromium.

python benchmarks/desk.py [STUDENTS]
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from commands import timed, verdict
from support.desks import Marker, chromium, serving
from support.synthetic import copy_course, dumps, write_class
from support.written import QUESTIONS, answering

ANSWERS, FEEDBACK_CLASS = 100, 200
# From the key that saves to the frame after the reply has been drawn.
STOPWATCH = """() => {
    window.waits = [];
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    new MutationObserver(() => {
        const since = pressed;
        requestAnimationFrame(() => waits.push(performance.now() - since));
    }).observe(document.querySelector("#notice"), { childList: true });
}"""
# Marking thousands of answers by keyboard would only repeat what is timed already.
MARK_THE_REST = """async (queue) => {
    const { send } = await import("/static/common.js");
    let { card } = await send("open", { queue, move: "unmarked" });
    while (card) {
        const { student, cell, version, rubric, group } = card;
        const mark = { items: [rubric.items[0].id], rubric: rubric.version, twins: group };
        ({ card } = (await send("save", { queue, student, cell, version, ...mark })).view);
    }
}"""


def graded_class(root: Path, size: int) -> Path:
    notebooks = {f"student{number:04}": dumps(answering(number)) for number in range(size)}
    download = write_class(copy_course(root) / "class", notebooks)
    timed("hingelab", "grade", "02_svm", download, cwd=root)
    return root


def time_the_desk(root: Path, size: int) -> list[bool]:
    path = f"/mark/{QUESTIONS[0]}"
    with chromium() as browser:
        started = time.perf_counter()
        with serving(root) as address:
            starting = time.perf_counter() - started
            marker = Marker(browser, address, "TA 1")  # a browser's start, and typing a name
            page, started = marker.page, time.perf_counter()
            marker.visit("/")
            marker.visit(path)
            opening = starting + time.perf_counter() - started

            page.evaluate(STOPWATCH)
            count = min(ANSWERS, size // 2)
            for _ in range(count):
                marker.press("1", "Enter")
            page.wait_for_function("(count) => waits.length >= count", arg=count)
            waits = page.evaluate("waits.splice(0)")

            page.evaluate(MARK_THE_REST, QUESTIONS[0])
            marker.press("e", "Tab", "Control+a")
            marker.type("0.5")
            marker.press("Enter")
            page.wait_for_function("() => waits.length")
            print(marker.notice)
            reweighing = page.evaluate("waits[0]") / 1000
    print(f"The next answer, 95th percentile of {count}: {quantiles(waits, n=20)[-1]:.0f} ms")
    return [
        verdict(f"From the command to the first answer, {size} students", opening, " s", 2),
        verdict("From Enter to the next answer, median", median(waits), " ms", 100),
        verdict("Reweighing an item that every mark uses", reweighing, " s", 1),
    ]


def time_feedback(root: Path, size: int) -> list[bool]:
    first, second = (timed("hingelab", "feedback", "02_svm", cwd=root).seconds for _ in range(2))
    pages = [page.read_text("utf-8") for page in root.glob("feedback/*/02_svm/02_svm.html")]
    located = sum('class="places"' in page for page in pages)
    assert located, "the tutor did not run"
    print(f"Pages with the tutor's places: {located} of {len(pages)}")
    print(f"Feedback again, from the cache: {second:.1f} s")
    return [verdict(f"Feedback with the tutor's places, {size} students", first, " s", 60)]


if __name__ == "__main__":
    students = int(sys.argv[1]) if sys.argv[1:] else 2_000
    with tempfile.TemporaryDirectory() as folder:
        met = time_the_desk(graded_class(Path(folder, "large"), students), students)
        students = min(students, FEEDBACK_CLASS)
        met += time_feedback(graded_class(Path(folder, "usual"), students), students)
    sys.exit(0 if all(met) else 1)
