"""What a course's `nbgrader_config.py` calls, to send nbgrader's commands through hingelab.

nbgrader passes over a file with an error in it, and would then run students' code unconfined.
So `nbgrader_config.json`, which staff have no cause to edit, holds GUARDS as well.
"""

import sys
from pathlib import Path
from typing import Any

from hingelab.course.nbgrader.formgrader import keep_formgrader_fresh

_STAND_INS = "hingelab.course.nbgrader.stand_ins"
_REFUSE = {"exporter_class": f"{_STAND_INS}.RefusingExporter"}
GUARDS = {
    "Autograde": _REFUSE,
    "GenerateAssignment": _REFUSE,
    "GenerateFeedback": _REFUSE,
    "Execute": {"kernel_manager_class": f"{_STAND_INS}.TrustedKernels"},
    "ExportApp": {"plugin_class": f"{_STAND_INS}.GradesExport"},
}
course_folders: set[Path] = set()  # known even if nbgrader drops the file after a later error


def use_hingelab(config: Any, config_file: str) -> None:
    """Other courses on the same server are left as they are."""
    config.Hingelab.enabled = True
    for part, settings in GUARDS.items():
        config[part].update(settings)
    course_folders.add(Path(config_file).parent.resolve())
    if "nbgrader" in sys.modules:  # hingelab reads the file too, and is quicker without nbgrader
        from hingelab.course.nbgrader.converters import replace_converters

        replace_converters()
        keep_formgrader_fresh()
