"""A verdict and its places, drawn in the notebook's own colours and legible without them."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from textwrap import dedent, fill

from hingelab.checks.verdicts import Place, Verdict

ACCENTS = {"passed": "#1b8a6b", "failed": "#d1495b", "not_attempted": "#888"}
MARKS = {
    True: "<span style='white-space:nowrap'>✓ {}</span>",
    False: "<b style='white-space:nowrap'>✗ {}</b>",
    None: "<span style='white-space:nowrap;opacity:.6'>○ {} (not reached)</span>",
}
TINT = "rgba(209,73,91,.16)"
"""Translucent, so that it suits a light theme and a dark one."""
MONOSPACE = "font-family:var(--jp-code-font-family,monospace);font-size:13px"
LINES_SHOWN_WHOLE = 22
LINES_AROUND = 4


def verdict_html(verdict: Verdict) -> str:
    parts = [f"<b>{verdict.mark} {verdict.name}</b>: {verdict.summary}"]
    parts += [
        finding_html(verdict.title(diagnosis) if diagnosis else "", text)
        for diagnosis, text in verdict.findings
    ]
    if verdict.status == "failed":
        marks = (MARKS[passed].format(escape(title)) for title, passed in verdict.checks.items())
        parts.append(f"<div style='margin-top:.6em;font-size:90%'>{' &emsp;'.join(marks)}</div>")
    return framed("".join(parts), ACCENTS[verdict.status])


def framed(html: str, accent: str) -> str:
    style = f"border-left:4px solid {accent};padding:.3em .8em;max-width:58em"
    # MathJax would read a dollar sign in an exception's text as the start of a formula.
    return f"<div class='tex2jax_ignore mathjax_ignore' style='{style}'>{html}</div>"


def finding_html(title: str, text: str) -> str:
    """Indented lines are code or numbers, and keep their layout."""
    blocks = [f"<b>{escape(title)}.</b> "] if title else []
    for block in re.split(r"(?m)((?:^    .*\n?)+)", text):
        if block.startswith("    "):
            style = "margin:.3em 0;overflow-x:auto;white-space:pre"
            blocks.append(f"<pre style='{style}'>{escape(block)}</pre>")
        else:
            blocks.append(sentence_html(block.strip()))
    return f"<div style='margin-top:.6em'>{''.join(blocks)}</div>"


def sentence_html(text: str) -> str:
    return re.sub(r"`(.+?)`", r"<code style='white-space:nowrap'>\1</code>", escape(text)).replace(
        "\n", "<br>"
    )


def places_html(verdict: Verdict) -> str:
    """The student's code with its marked lines, and under each what was seen there."""
    parts = []
    for places in _by_function(verdict.places):
        rows = []
        for number, code in _excerpt(places):
            here = [place for place in places if place.line == number]
            rows.append(_code_row(number, code, bool(here)))
            rows += [_remark_row(place.text) for place in here]
        parts.append(f"<div style='margin:.4em 0;overflow-x:auto'>{''.join(rows)}</div>")
    if verdict.note:
        parts.append(finding_html("", verdict.note))
    return framed(f"<b>Where to look</b>{''.join(parts)}", ACCENTS["failed"]) if parts else ""


def places_text(verdict: Verdict) -> str:
    lines = []
    for places in _by_function(verdict.places):
        for number, code in _excerpt(places):
            here = [place for place in places if place.line == number]
            lines.append(f"    {'>' if here else ' '}{number or '':>4} | {code}".rstrip())
            margin = " " * 10 + "| "
            lines += [
                fill(place.text, 96, initial_indent=f"{margin}^ ", subsequent_indent=f"{margin}  ")
                for place in here
            ]
    if verdict.note:
        lines.append(fill(verdict.note, 96, initial_indent="    ", subsequent_indent="    "))
    return "\n".join(["    Where to look:", *lines]) if lines else ""


def _by_function(places: Sequence[Place]) -> list[list[Place]]:
    groups: dict[tuple[str, int, str], list[Place]] = {}
    for place in places:
        groups.setdefault((place.cell, place.code_line, place.code), []).append(place)
    return list(groups.values())


def _excerpt(places: Sequence[Place]) -> Iterator[tuple[int, str]]:
    """Numbered lines, without the docstring. A gap has the number 0."""
    first, marked = places[0].code_line, {place.line for place in places}
    code = dedent(places[0].code.expandtabs(4))
    code = re.sub(
        r'''(?ms)^ *r?("""|\'\'\').*?\1''', lambda found: "\n" * found[0].count("\n"), code
    )
    lines = dict(enumerate(code.split("\n"), first))
    numbers = sorted({n for n, line in lines.items() if line.strip(" #")} | marked)
    spots = [numbers.index(number) for number in marked]
    was_shown = True
    for position, number in enumerate(numbers):
        is_near = any(abs(position - spot) <= LINES_AROUND for spot in spots)
        is_shown = is_near or not position or len(numbers) <= LINES_SHOWN_WHOLE
        if is_shown:
            yield number, lines.get(number, "")
        elif was_shown:
            yield 0, "…"
        was_shown = is_shown


def _code_row(number: int, code: str, is_marked: bool) -> str:
    gutter = f"{'▶' if is_marked else ' '}{number or '':>3}  "
    look = f"background:{TINT};font-weight:bold" if is_marked else "opacity:.8"
    return (
        f"<div style='{MONOSPACE};line-height:1.45;white-space:pre;{look}'>"
        f"<span style='opacity:.65;user-select:none'>{gutter}</span>{escape(code)}</div>"
    )


def _remark_row(text: str) -> str:
    style = f"margin:0 0 .4em 3.3em;padding:.3em .7em;border-left:2px solid {ACCENTS['failed']}"
    return f"<div style='{style}'>{sentence_html(text)}</div>"
