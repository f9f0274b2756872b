"""Grades one submission inside Gradescope's container, as root."""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from hingelab.archives import list_files, within_limits
from hingelab.checks.folder import exercises_of
from hingelab.checks.key import load_keys
from hingelab.checks.runner import with_judge
from hingelab.checks.submission import Work, find_work, score
from hingelab.checks.verdicts import Result
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.escape_trial import prove_confinement
from hingelab.sandbox.launcher import Guard, launcher


def run(home: Path) -> None:
    """Any failure leaves no results.json, which Gradescope shows as an error and not as a zero."""
    results = home / "results" / "results.json"
    results.unlink(missing_ok=True)
    home.chmod(0o700)  # what keeps an unprivileged user from the key and the results
    (key,) = home.glob("source/*.key")
    assignment = Assignment.read(key.with_suffix(".ipynb"))
    try:
        files = within_limits(list_files(home / "submission"))
        work = find_work(files, assignment, shipped_assignments().values())
    except UserError as error:
        document = _unreadable(home, f"This upload was not graded. {error} Please upload again.")
    else:
        secrets = [key, results.parent, Path("/tmp/autograder.zip")]
        document = _document(_graded(work, assignment, key, secrets))
    results.write_text(json.dumps(document | {"output_format": "text"}))


def _unreadable(home: Path, message: str) -> dict[str, Any]:
    """Gradescope shows no message without a score, so the last graded upload's score stands."""
    earlier = json.loads((home / "submission_metadata.json").read_bytes()).get(
        "previous_submissions", []
    )
    graded = [upload for upload in earlier if (upload.get("results") or {}).get("tests")]
    if not graded:
        return {"score": 0, "output": f"{message} Until then, the 0 is only a placeholder."}
    last = max(graded, key=lambda upload: datetime.fromisoformat(upload["submission_time"]))
    kept: dict[str, Any] = last["results"]
    return kept | {"output": f"{message} The results below are from your last graded upload."}


def _graded(work: Work, assignment: Assignment, key: Path, secrets: list[Path]) -> Result:
    keys = load_keys(key.read_bytes(), exercises_of(assignment))
    guards: list[Guard] = ["landlock", "user"]  # Gradescope's kernel may lack Landlock
    while True:
        with launcher(guards.pop(0), assignment.setup, assignment.code) as started:
            try:
                prove_confinement(started, secrets)
            except UserError:
                if guards:
                    continue
                raise
            return with_judge(lambda judge: score("", work, assignment, keys, started, judge))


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
