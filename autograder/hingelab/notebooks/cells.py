"""Reads a notebook's cells, however it was saved. nbformat would refuse most damaged files."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from hingelab.errors import UserError

MAX_CODE = 2**20
MAX_CELLS = 5_000
BUNDLE_ID = "hingelab-bundle"
BUNDLE_START = re.compile(r"^# ?@title hingelab", re.MULTILINE)
BUNDLE_END = "\ndel _unpack"


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""
    """nbgrader's id for the cell, or else Jupyter's."""
    grading: dict[str, Any] = field(default_factory=dict)
    """nbgrader's metadata. Trusted only in the course's own notebooks."""
    attachments: dict[str, Any] = field(default_factory=dict)
    first_line: int = 1
    """In a `.py` file, where the cell starts."""


def read_cells(data: bytes) -> list[Cell]:
    if not data or data.isspace():
        raise UserError("the file is empty")
    if data.startswith(b"%PDF"):
        raise UserError("it is a PDF, not a notebook")
    try:
        document = json.loads(data)
    except ValueError as error:
        raise UserError(f"it is not valid JSON, as a notebook must be ({error})") from None
    except RecursionError:
        raise UserError("its JSON is nested too deeply for a notebook") from None
    cells = _mapping(document).get("cells")
    if not isinstance(cells, list):
        raise UserError("it is JSON, but has no list of cells as a notebook (format 4) has")
    if len(cells) > MAX_CELLS:
        raise UserError(f"it has more than the limit of {MAX_CELLS:,} cells")
    return within_code_limit(without_bundle([_cell(_mapping(cell)) for cell in cells]))


def without_bundle(cells: list[Cell]) -> list[Cell]:
    """Drop the engine that a one-file notebook carries, but no work that was typed below it."""
    kept = []
    for cell in cells:
        unpacks = cell.id == BUNDLE_ID or "def _unpack(" in cell.source
        if not (unpacks and BUNDLE_START.search(cell.source, endpos=1_000)):
            kept.append(cell)
            continue
        bundle, _, rest = cell.source.partition(BUNDLE_END)
        if rest.strip():
            kept.append(replace(cell, source="\n" * (bundle + BUNDLE_END).count("\n") + rest))
    return kept


def within_code_limit(cells: list[Cell]) -> list[Cell]:
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE:
        raise UserError(f"its code is past the size limit of {MAX_CODE // 2**20} MB")
    return cells


def _cell(raw: dict[str, Any]) -> Cell:
    metadata = _mapping(raw.get("metadata"))
    grading = _mapping(metadata.get("nbgrader"))
    return Cell(
        kind=_text(raw.get("cell_type")) or "code",
        source=_text(raw.get("source")),
        id=_text(grading.get("grade_id") or raw.get("id") or metadata.get("id")),
        grading=grading,
        attachments=_mapping(raw.get("attachments")),
    )


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    if isinstance(value, list):
        value = "".join([line for line in value if isinstance(line, str)])
    if not isinstance(value, str):
        return ""
    # JSON can spell half a surrogate pair, which nothing later could encode.
    return value.encode(errors="replace").decode().replace("\r\n", "\n")
