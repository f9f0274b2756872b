"""A trace as HTML and as text. Wrong entries are marked by more than their colour."""

from html import escape
from textwrap import fill

import numpy as np

from hingelab.student.display import ACCENTS, MONOSPACE, TINT, framed, sentence_html
from hingelab.tutor.trace import Step, Trace, Value

MOST_ROWS, MOST_COLUMNS = 7, 11
RULE = "1px solid rgba(128,128,128,.35)"
CODE_COLUMN = f"flex:0 0 42%;{MONOSPACE};white-space:pre-wrap;padding-left:9ch;text-indent:-9ch"
Cell = tuple[str, bool]
"""An entry's text, and whether it is wrong."""


def trace_html(trace: Trace) -> str:
    parts = [f"<b>{escape(trace.name)}</b>: {sentence_html(trace.summary)}"]
    if trace.arguments:
        parts.append(_row_html("<i>called with</i>", _values_html(trace.arguments), False))
    for step in trace.steps:
        code = f"{_gutter(step)}{_indented(step)}"
        code_html = escape(code) if step.line else f"<i style='opacity:.7'>{escape(code)}</i>"
        seen = _values_html(step.values)
        if step.remark:
            seen += f"<span style='opacity:.8'>{sentence_html(step.remark)}</span>"
        parts.append(_row_html(code_html, seen, step.is_marked))
    parts += [
        f"<div style='margin-top:.6em'><b>Line {place.line}.</b> {sentence_html(place.text)}</div>"
        for place in trace.places
    ]
    return framed("".join(parts), ACCENTS["not_attempted"])


def trace_text(trace: Trace) -> str:
    lines = [f"{trace.name}: {trace.summary}"]
    if trace.arguments:
        lines += ["Called with (a wrong entry, further down, has a *):"]
        lines += _values_text(trace.arguments)
    for step in trace.steps:
        lines.append(f"{_gutter(step)}{_indented(step)}")
        lines += _values_text(step.values)
        if step.remark:
            lines.append(fill(step.remark, 96, initial_indent=" " * 12, subsequent_indent=" " * 12))
    lines += [fill(f"Line {place.line}: {place.text}", 96) for place in trace.places]
    return "\n".join(lines)


def _gutter(step: Step) -> str:
    return f"{'▶' if step.is_marked else ' '}{step.line or '':>3} "


def _indented(step: Step) -> str:
    margin = "  " * step.depth
    return margin + step.code.replace("\n", f"\n     {margin}")


def _entry(number: float) -> str:
    if isinstance(number, bool):
        return str(number)
    if abs(number) < 1e9 and number == round(number):
        return str(round(number))
    is_usual = not number or 0.01 <= abs(number) < 1e5
    return f"{round(number, 3) + 0:g}" if is_usual else f"{number:.2g}"


def _cells(value: Value) -> list[list[Cell]]:
    """Nothing for a value that is no small table."""
    if value.array is None or value.array.ndim > 2 or not value.array.size:
        return []
    table = np.atleast_2d(value.array)
    wrong, skipped = (
        np.zeros(table.shape, bool) if mask is None else mask.reshape(table.shape)
        for mask in (value.wrong, value.skipped)
    )
    rows = []
    for i, row in enumerate(table[:MOST_ROWS].tolist()):
        cells = [
            ("·", False) if skipped[i, j] else (_entry(number), bool(wrong[i, j]))
            for j, number in enumerate(row[:MOST_COLUMNS])
        ]
        rows.append([*cells, ("…", False)] if len(row) > MOST_COLUMNS else cells)
    return [*rows, [("⋮", False)]] if len(table) > MOST_ROWS else rows


def _judgement(value: Value) -> str:
    if value.is_right is None:
        return ""
    known_as = f"the lesson's `{value.lesson_name}`" if value.lesson_name else ""
    if value.is_akin:
        known_as = f"{known_as or 'one of the steps'}, shifted or scaled"
    elif value.lesson_name == value.name:
        known_as = ""
    return f"{'✓ right' if value.is_right else '✗ wrong'}" + (f" ({known_as})" if known_as else "")


def _row_html(code: str, seen: str, is_marked: bool) -> str:
    tint = f"background:{TINT};font-weight:bold" if is_marked else ""
    return (
        f"<div style='display:flex;gap:1em;padding:.2em 0;border-top:{RULE};align-items:start'>"
        f"<div style='{CODE_COLUMN};{tint}'>{code}</div>"
        f"<div style='flex:1;min-width:0;overflow-x:auto;font-size:13px'>{seen}</div></div>"
    )


def _values_html(values: list[Value]) -> str:
    blocks = []
    for value in values:
        rows = _cells(value)
        label = f"<b style='{MONOSPACE}'>{escape(value.name)}</b>"
        if value.array is not None and not value.array.ndim:
            label, rows = f"{label} = {_cell_html(rows[0][0], 'span')}", []
        colour = ACCENTS["passed" if value.is_right else "failed"]
        label += f" <span style='opacity:.75'>{escape(value.about)}</span>"
        label += f" <span style='color:{colour}'>{sentence_html(_judgement(value))}</span>"
        blocks.append(f"<div>{label}{_table_html(rows)}</div>")
    return f"<div style='display:flex;flex-wrap:wrap;gap:.2em 1.4em'>{''.join(blocks)}</div>"


def _table_html(rows: list[list[Cell]]) -> str:
    """A grid, because a notebook's own style for tables is too roomy."""
    if not rows:
        return ""
    cells = "".join(_cell_html(cell, "div") for row in rows for cell in row)
    style = f"display:grid;grid-template-columns:repeat({len(rows[0])},auto);width:max-content"
    return (
        f"<div style='{style};border-left:{RULE};border-right:{RULE};margin:.15em 0'>{cells}</div>"
    )


def _cell_html(cell: Cell, tag: str) -> str:
    text, is_wrong = cell
    look = f"background:{TINT};font-weight:bold;text-decoration:underline" if is_wrong else ""
    return f"<{tag} style='{MONOSPACE};padding:0 .45em;text-align:right;{look}'>{text}</{tag}>"


def _values_text(values: list[Value]) -> list[str]:
    lines = []
    for value in values:
        rows = [
            [text + ("*" if is_wrong else " ") for text, is_wrong in row] for row in _cells(value)
        ]
        label = value.name
        if value.array is not None and not value.array.ndim:
            label, rows = f"{label} = {rows[0][0].strip()}", []
        lines.append(" " * 12 + "  ".join(filter(None, [label, value.about, _judgement(value)])))
        width = max((len(text) for row in rows for text in row), default=0)
        lines += [" " * 14 + " ".join(text.rjust(width) for text in row).rstrip() for row in rows]
    return lines
