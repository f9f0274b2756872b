"""Writes the Gradescope autograder: the package, the grading key and two scripts. No solutions."""

from pathlib import Path

from hingelab.course.authoring.handout import write_zip_without_solutions
from hingelab.course.authoring.stamps import released_files
from hingelab.course.authoring.wheel import wheel
from hingelab.course.grading.grading_key import grading_key
from hingelab.course.grading.self_check import prove_grader
from hingelab.course.layout import Course

# A virtual environment, because Gradescope's own harness needs the system's Python as it is.
SETUP = """#!/usr/bin/env bash
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd)
# The image build may leave its copy of this zip, key and all, where anyone can read it.
[ ! -e /tmp/autograder.zip ] || chmod 600 /tmp/autograder.zip
apt-get update
apt-get install --yes python3-venv libseccomp2
python3 -m venv /opt/hingelab
/opt/hingelab/bin/pip install "$(echo "$here"/hingelab-*.whl)[sandbox]"
/opt/hingelab/bin/python -c "import matplotlib.pyplot"  # builds the font cache once
"""
RUN = """#!/usr/bin/env bash
exec /opt/hingelab/bin/python -I -m hingelab.course.lms.gradescope_run "$(dirname "$0")"
"""


def write_autograder(course: Course, assignment_id: str) -> Path:
    assignment = course.assignment(assignment_id)
    with course.locked():
        prove_grader(course, assignment)
        key = grading_key(course, assignment_id)
    files = wheel(course, []) | {
        "setup.sh": SETUP.encode(),
        "run_autograder": RUN.encode(),
        f"{assignment_id}.key": key,
    }
    # In a folder of their own, because student code may be given what lies beside the notebook.
    for name, content in released_files(course, assignment_id).items():
        files[f"{assignment_id}/{name}"] = content
    return write_zip_without_solutions(course, f"{assignment_id}-gradescope.zip", files)
