"""The templates of the feedback pages, the report and the desk, and what they may call."""

import re
from functools import lru_cache
from html import escape
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hingelab.checks.verdicts import Verdict
from hingelab.course.reports.markup import render, render_line
from hingelab.student.display import finding_html, places_html

ROOMS = ("hingelab.course.reports", "hingelab.course.marking")


def points(number: float) -> str:
    """To as many places as the export."""
    return f"{round(number, 4) + 0.0:.10g}"


def signed(number: float) -> str:
    return f"{'−' if number < 0 else '+'}{points(abs(number))}"


@lru_cache(100)
def question_html(text: str) -> Markup:
    """Without the heading that only numbers it."""
    return render(re.sub(r"\A#+ Question \d+(?: \([^)\n]*\))?\n", "", text).strip())


def _finding(text: str, title: str) -> Markup:
    return Markup(finding_html(title, text))


def _places(verdict: Verdict) -> Markup:
    return Markup(places_html(verdict))


def _lines(code: str) -> Markup:
    """The line breaks stay, for a reader that drops the style."""
    return Markup("<span>" + escape(code).replace("\n", "\n</span><span>") + "</span>")


PAGES = Environment(
    loader=ChoiceLoader([PackageLoader(room) for room in ROOMS]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
PAGES.globals["style"] = Markup(files(ROOMS[0]).joinpath("templates/style.css").read_text("utf-8"))
PAGES.filters |= {
    "points": points,
    "signed": signed,
    "finding": lru_cache(1_000)(_finding),
    "places": _places,
    "markdown": render,
    "question": question_html,
    "lines": _lines,
    # Rubric items and comments recur on many pages.
    "line": lru_cache(1_000)(render_line),
    "prose": lru_cache(1_000)(render),
}
