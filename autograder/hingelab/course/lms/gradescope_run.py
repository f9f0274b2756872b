"""Grades one submission inside Gradescope's container, as root."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from hingelab.archives import list_files, within_limits
from hingelab.checks.folder import exercises_of
from hingelab.checks.key import load_keys
from hingelab.checks.submission import score
from hingelab.checks.verdicts import Result
from hingelab.checks.work import Work, find_works
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.escape_trial import prove_confinement
from hingelab.sandbox.launcher import Guard, Launcher, launcher

MOST_NOTEBOOKS = 3  # each may use up its limits, and Gradescope scores a timeout as 0


def run(home: Path) -> None:
    """Any failure leaves no results.json, which Gradescope shows as an error and not as a zero."""
    results = home / "results" / "results.json"
    results.unlink(missing_ok=True)
    home.chmod(0o700)  # what keeps an unprivileged user from the key and the results
    (key,) = home.glob("source/*.key")
    assignment = Assignment.read(key.with_suffix("") / f"{key.stem}.ipynb")
    try:
        works = find_works(within_limits(list_files(home / "submission")), assignment, [])
    except UserError as error:
        message = f"This upload was not graded. {error} Please upload again."
        document = _unreadable(home, message, assignment.max_score)
    else:
        secrets = [key, results.parent, Path("/tmp/autograder.zip")]
        document = _document(_best(works, assignment, key, secrets))
    results.write_text(json.dumps(document | {"output_format": "text"}))


def _unreadable(home: Path, message: str, maximum: float) -> dict[str, Any]:
    """Gradescope shows no message without a score, so the last graded upload's score stands."""
    metadata = json.loads((home / "submission_metadata.json").read_bytes())
    earlier = metadata.get("previous_submissions") or []
    earlier.sort(key=lambda upload: datetime.fromisoformat(upload["submission_time"]))
    for upload in reversed(earlier):
        results: dict[str, Any] = upload.get("results") or {}
        if results.get("tests"):
            note = "The results below are from your last graded upload."
            return results | {"output": f"{message} {note}"}
        # Only the latest entry need have results. A bare 0 may be an error or a placeholder.
        if points := float(results.get("score") or upload.get("score") or 0):
            note = "The score is that of your last graded upload."
            return {"score": min(points, maximum), "output": f"{message} {note}"}
    return {"score": 0, "output": f"{message} Until then, the 0 is only a placeholder."}


def _best(works: list[Work], assignment: Assignment, key: Path, secrets: list[Path]) -> Result:
    """Nobody is here to choose between notebooks, and the student could upload each in turn."""
    keys = load_keys(key.read_bytes(), exercises_of(assignment))
    works = sorted(works, key=lambda work: (len(work.name), work.name))[:MOST_NOTEBOOKS]
    with _proven_launcher(assignment, secrets) as started:
        results = [score(work.name, work, assignment, keys, started) for work in works]
    best = max(results, key=lambda result: result.score or 0)
    if len(works) == 1:
        return best
    note = f"Of {', '.join(work.name for work in works)}, the best counts: {best.id}."
    return replace(best, notes=[note, *best.notes])


@contextmanager
def _proven_launcher(assignment: Assignment, secrets: list[Path]) -> Iterator[Launcher]:
    guards: list[Guard] = ["landlock", "user"]  # Gradescope's kernel may lack Landlock
    for guard in guards:
        with launcher(guard, assignment.setup, assignment.code) as started:
            try:
                prove_confinement(started, secrets)
            except UserError:
                if guard == guards[-1]:
                    raise
                continue
            yield started
            return


def _document(result: Result) -> dict[str, Any]:
    tests = [
        {
            "name": verdict.name,
            "score": verdict.score,
            "max_score": verdict.max_score,
            "status": "passed" if verdict.status == "passed" else "failed",
            "output": verdict.as_text(),
            "output_format": "text",
            "visibility": "visible",
        }
        for verdict in result.exercises
    ]
    return {"score": result.score, "output": "\n".join(result.notes), "tests": tests}


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
