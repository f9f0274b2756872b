"""Packs the feedback pages so that the LMS hands each to its own student."""

import io
import zipfile
from collections.abc import Iterable

from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.systems import source_of


def pack_feedback(pages: Iterable[tuple[str, Origin, bytes]]) -> tuple[bytes, list[str]]:
    """Takes each student's id, origin and HTML page. Returns the zip, and notes for staff."""
    packed, left_out = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, origin, page in pages:
            if file := source_of(origin).feedback_file(student, origin, page):
                archive.writestr(*file)
            else:
                left_out.append(student)
    if not left_out:
        return packed.getvalue(), []
    return packed.getvalue(), [
        "Not in the zip, because Canvas would give the page the name of an upload as which it "
        "would not open, or of a PDF, whose font lacks some of its characters. Attach it to a "
        f"comment yourself: {', '.join(left_out)}"
    ]
