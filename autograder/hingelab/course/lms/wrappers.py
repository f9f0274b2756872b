"""A feedback page as another kind of file, for an LMS that chooses the file's name itself."""

import html
import io
import json
import re
import zipfile
from collections.abc import Callable
from textwrap import wrap

import nh3

# Jupyter strips MathML from an untrusted notebook, where a half would then read as 12.
_FORMULA = re.compile(r'(?s)<math[^>]*? alttext="([^"]*)".*?</math>')
_FORMULA_TAG_OR_DOLLAR = re.compile(rf"{_FORMULA.pattern}|<[^>]*>|\$")
_LINES_ON_A_PAGE = 60
_FONT = "DejaVu Sans Mono"  # comes with Matplotlib


def _as_notebook(page: bytes) -> bytes:
    """As an output, because a Markdown cell would read the page's text as markup."""
    data = {
        "text/html": _FORMULA_TAG_OR_DOLLAR.sub(_for_mathjax, _body(page)),
        "text/plain": _text(page),
    }
    cell: dict[str, object] = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "source": "# Your feedback. Running this cell would clear it.",
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": data}],
    }
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel}
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook).encode()


def _for_mathjax(match: re.Match[str]) -> str:
    """Jupyter typesets an output's LaTeX, and takes any two dollars in one element for some."""
    if match[1] is not None:
        return rf"<span>\({match[1]}\)</span>"
    return "<span>$</span>" if match[0] == "$" else match[0]


def _as_zip(page: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("feedback.html", page, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _as_pdf(page: bytes) -> bytes | None:
    """None if the font lacks one of the page's characters, which would then be lost."""
    from matplotlib.backends.backend_pdf import PdfPages  # slow to import, and seldom needed
    from matplotlib.figure import Figure
    from matplotlib.font_manager import findfont, get_font

    lines = [part for line in _text(page).splitlines() for part in wrap(line, 90) or [""]]
    drawable = get_font(findfont(_FONT)).get_charmap()
    if any(ord(character) not in drawable for line in lines for character in line):
        return None
    packed = io.BytesIO()
    with PdfPages(packed) as document:
        for start in range(0, len(lines), _LINES_ON_A_PAGE):
            text = "\n".join(lines[start : start + _LINES_ON_A_PAGE])
            sheet = Figure(figsize=(8.5, 11))
            sheet.text(0.08, 0.95, text, va="top", family=_FONT, size=9, parse_math=False)
            document.savefig(sheet)
    return packed.getvalue()


def _as_comments(page: bytes) -> bytes:
    return "".join(f"# {line}\n" for line in _text(page).splitlines()).encode()


def _body(page: bytes) -> str:
    """Without the style sheet, which would restyle all of Jupyter in a trusted notebook."""
    text = page.decode()
    start = re.search(r"<body[^>]*>|<main", text)
    return text[start.start() :] if start else text


def _text(page: bytes) -> str:
    text = _FORMULA.sub(r"$\1$", _body(page))
    text = re.sub(r"(?m)^ +(?=<)", "", text)  # the template's own indents
    text = re.sub(r"</t[dh]>\s*", " ", text)
    text = re.sub(r"</(div|p|li|tr)>\n?", "\n", text)
    words = html.unescape(nh3.clean(text, tags=set()))
    return re.sub(r"\n\s*\n", "\n\n", words).strip()


# The best first.
BY_SUFFIX: dict[str, Callable[[bytes], bytes | None]] = {
    ".html": bytes,
    ".ipynb": _as_notebook,
    ".zip": _as_zip,
    ".json": _as_notebook,  # as some browsers save one
    ".pdf": _as_pdf,
    ".py": _as_comments,
    ".txt": _as_comments,
}
