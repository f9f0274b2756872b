"""A feedback page as another kind of file, for an LMS that chooses the file's name itself."""

import html
import io
import json
import re
import zipfile
from collections.abc import Callable

import nh3

# Jupyter strips MathML from an untrusted notebook, where a half would then read as 12.
_FORMULA = re.compile(r'(?s)<math[^>]*? alttext="([^"]*)".*?</math>')


def _as_notebook(page: bytes) -> bytes:
    """As an output, because a Markdown cell would read the page's text as markup."""
    data = {"text/html": _body(page), "text/plain": _text(page)}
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


def _as_zip(page: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("feedback.html", page, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _as_comments(page: bytes) -> bytes:
    return "".join(f"# {line}\n" for line in _text(page).splitlines()).encode()


def _body(page: bytes) -> str:
    """Without the style sheet, which would restyle all of Jupyter in a trusted notebook."""
    text = _FORMULA.sub(r"<code>$\1$</code>", page.decode())
    start = re.search(r"<body[^>]*>|<main", text)
    return text[start.start() :] if start else text


def _text(page: bytes) -> str:
    words = html.unescape(nh3.clean(_body(page).replace("</td>", " </td>"), tags=set()))
    return re.sub(r"\n\s*\n", "\n\n", words).strip()


# The best first.
BY_SUFFIX: dict[str, Callable[[bytes], bytes]] = {
    ".html": bytes,
    ".ipynb": _as_notebook,
    ".zip": _as_zip,
    ".py": _as_comments,
    ".txt": _as_comments,
}
