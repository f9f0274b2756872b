"""`hingelab init`: starts a course folder."""

import json
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from hingelab.course.authoring.stamps import files_in
from hingelab.course.files import write_atomically
from hingelab.course.nbgrader.commands import GUARDS
from hingelab.errors import UserError

STARTER = Path(__file__).with_name("starter")
EXAMPLE = ("source/", "solutions/", "README.md")


def init(folder: Path, with_example: bool) -> Iterator[Path]:
    """Yield each file written. None is replaced."""
    files = files_in(STARTER)
    if not files:
        raise UserError("This copy of hingelab was packed for students. Install hingelab itself.")
    files[".gitignore"] = files.pop("gitignore")  # under its own name, git would obey it here
    files["nbgrader_config.json"] = f"{json.dumps(GUARDS, indent=2)}\n".encode()
    if requirement := _requirement():
        files["requirements.txt"] = f"{requirement}\n".encode()
    for name, content in files.items():
        if not (folder / name).exists() and (with_example or not name.startswith(EXAMPLE)):
            write_atomically(folder / name, content)
            yield folder / name


def _requirement() -> str:
    """Where pip got this copy. A bare name would not do: hingelab is on no package index."""
    origin = json.loads(distribution("hingelab").read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"hingelab[staff] @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"hingelab[staff] @ {origin['url']}" if origin else ""
