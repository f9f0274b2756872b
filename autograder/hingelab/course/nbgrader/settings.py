"""What staff have set in nbgrader's configuration. Each setting is honoured, or refused by name."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import (
    Config,
    JSONFileConfigLoader,
    LazyConfigValue,
    PyFileConfigLoader,
)

from hingelab.archives import list_files
from hingelab.course.nbgrader.commands import GUARDS
from hingelab.errors import UserError

NO_HOOK = (
    "nbgrader's own commands are not safe in this folder, since nbgrader_config.py does not call "
    "use_hingelab. Copy that file from a course that `hingelab init` has made."
)
NO_GUARDS = (
    "nbgrader_config.json is missing, so an error in nbgrader_config.py would let nbgrader run "
    "students' code unconfined. `hingelab init .` adds it, and replaces no file."
)

FOLDERS = "A course's folders and its gradebook have fixed names; a link can lead elsewhere."
LATENESS = "Late penalties are set in deadlines.toml."
BUILDING = "`hingelab build` writes the handout, and does not run that step of nbgrader's."
GRADING = "hingelab grades and writes the feedback, and does not run that step of nbgrader's."
OUTDATED = "nbgrader has renamed it; use the name that `nbgrader --help-all` lists."
WITHHELD = "It would withhold a file in source/, which the build releases. Move that file out."
ADVICE = {
    **dict.fromkeys(["ignore", "include", "max_file_size"], WITHHELD),
    **dict.fromkeys(["student_id", "assignment_id", "notebook_id"], "Give it in the command."),
    "student_id_exclude": 'Write the ids as one text, such as "s001,s002".',
    "groupshared": "Share the folder through your umask and its group instead.",
}
# The parts of nbgrader that hingelab replaces. The rest, such as the exchange, is nbgrader's own.
REPLACED = {
    FOLDERS: "CourseDirectory",
    LATENESS: "AssignLatePenalties LateSubmissionPlugin",
    BUILDING: """Assign GenerateAssignment GenerateAssignmentApp IncludeHeaderFooter LockCells
        ClearSolutions ComputeChecksums SaveCells CheckCellMetadata InstantiateTests ClearOutput
        ClearHiddenTests ClearMarkScheme""",
    GRADING: """BaseConverter Autograde Feedback GenerateFeedback NbGraderPreprocessor Execute
        ExecutePreprocessor SaveAutoGrades OverwriteCells GetGrades LimitOutput DeduplicateIds
        OverwriteKernelspec IgnorePattern HTMLExporter""",
    "`nbgrader export` gives hingelab's grades, which another exporter cannot see.": "ExportApp",
    OUTDATED: "NbGraderConfig BasicConfig BaseNbGraderApp BaseApp BaseNbConvertApp NbGrader",
}
# Honoured with any value: here, by the exchange, or because hingelab always does as much.
FREE = {
    "CourseDirectory": "course_id max_dir_size",
    "NbGrader": "course_id logfile log_level log_format log_datefmt logging_config",
    "ExportApp": "logfile log_level",
    **dict.fromkeys(
        ["BaseConverter", "Autograde", "GenerateAssignment", "GenerateFeedback"], "force"
    ),
}
FILTERS = ("ignore", "include", "max_file_size")  # the exchange applies them
# Honoured only with the value that hingelab works by.
FIXED = {
    "CourseDirectory.source_directory": "source",
    "CourseDirectory.release_directory": "assignments",
    "CourseDirectory.submitted_directory": "submitted",
    "CourseDirectory.autograded_directory": "autograded",
    "CourseDirectory.feedback_directory": "feedback",
    "CourseDirectory.directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
    "CourseDirectory.groupshared": False,
    "Autograde.create_student": True,
    "GenerateAssignment.create_assignment": True,
    "LateSubmissionPlugin.penalty_method": "none",
}


@dataclass(frozen=True)
class Settings:
    course_id: str
    excluded: frozenset[str]
    warnings: list[str]


def read_settings(root: Path) -> Settings:
    """From the files that nbgrader would read in the course folder, in its order."""
    merged = Config()
    for folder in [*map(Path, reversed(jupyter_config_path())), root]:
        for path, config in _files_in(folder):
            if folder != root and not _same_path(config.CourseDirectory.get("root", root), root):
                continue  # a user's or the system's settings for another course
            refuse_unhonoured(config, root, str(path))
            merged.merge(config)
    warnings = []
    if not merged.Hingelab.get("enabled"):
        warnings.append(NO_HOOK)
    if not (root / "nbgrader_config.json").exists():
        warnings.append(NO_GUARDS)
    names = [merged[part].get("course_id") for part in ("Exchange", "NbGrader", "CourseDirectory")]
    excluded = student_ids(merged.CourseDirectory.get("student_id_exclude", ""))
    return Settings(next(filter(None, names), "hingelab"), excluded, warnings)


def student_ids(listed: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, listed.split(","))))


def refuse_unhonoured(config: Config, root: Path, where: str) -> None:
    refused = [
        f"- {part}.{name}: {ADVICE.get(name, advice)}"
        for advice, parts in REPLACED.items()
        for part in parts.split()
        for name, value in config.get(part, {}).items()
        if not _is_honoured(part, name, value, root)
    ]
    if refused:
        raise UserError("\n".join([f"hingelab cannot honour these settings in {where}:", *refused]))


def _is_honoured(part: str, name: str, value: Any, root: Path) -> bool:
    setting = f"{part}.{name}"
    if setting == "CourseDirectory.root":
        return _same_path(value, root)
    if setting == "CourseDirectory.db_url":
        return _same_path(str(value).removeprefix("sqlite:///"), root / "gradebook.db", root)
    if setting == "CourseDirectory.student_id_exclude":
        return isinstance(value, str)
    if part == "CourseDirectory" and name in FILTERS:
        return not _withholds_a_file(name, value, root / "source")
    if name in GUARDS.get(part, {}):
        return bool(value == GUARDS[part][name])
    return name in FREE.get(part, "").split() or (setting in FIXED and value == FIXED[setting])


def _withholds_a_file(name: str, value: Any, source: Path) -> bool:
    """nbgrader would keep it from students, but the build releases all beside the notebook."""
    if isinstance(value, LazyConfigValue):  # as from `ignore.append(...)`
        value = value.get_value(["*"] if name == "include" else [])
    for file in list_files(source) if source.is_dir() else ():
        parts = file.name.split("/")[1:]
        if not parts or any(part.startswith(".") for part in parts):
            continue
        if name == "max_file_size":
            withheld = file.size > 1000 * value
        elif name == "include":
            withheld = not any(fnmatch(parts[-1], pattern) for pattern in value)
        else:
            withheld = any(fnmatch(part, pattern) for part in parts for pattern in value)
        if withheld:
            return True
    return False


def _same_path(given: Any, wanted: Path, base: Path | None = None) -> bool:
    return ((base or wanted) / str(given)).resolve() == wanted.resolve()


def _files_in(folder: Path) -> Iterator[tuple[Path, Config]]:
    for suffix, loader in {"py": PyFileConfigLoader, "json": JSONFileConfigLoader}.items():
        path = folder / f"nbgrader_config.{suffix}"
        if not path.is_file():
            continue
        try:
            # What it prints must not end up in an export.
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                config = loader(path.name, path=str(folder)).load_config()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise UserError(f"{path} has an error, so its settings are unknown. {cause}") from None
        yield path, config
