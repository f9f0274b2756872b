"""Whose files are whose, in an LMS's bulk download or a plain folder."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hingelab.archives import File, list_files
from hingelab.errors import UserError

TIMESTAMP = "timestamp.txt"
WORK = (".ipynb", ".zip")

# Each pattern stops at the first identity in a name, because the student chose the rest.
_PATTERNS = {
    "blackboard": re.compile(
        r"(?P<who>[^/][^/_]*_[^/]+?)_[^\W\d_]+_(?P<attempt>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
    ),
    "moodle": re.compile(
        r"(?P<who>(?P<name>[^/]*?)_(?P<id>\d+))_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
    ),
    "canvas": re.compile(
        r"(?P<who>(?:(?P<name>[^\s./]*?)_)??(?P<late>LATE_)?"
        r"(?P<id>(?:^|(?<=^LATE_))anon_[A-Za-z0-9]+|(?<=_)\d+)"
        r"(?:_(?P<attempt>[1-9]\d{0,19})|(?=_(?:text|link)\.html$)))_(?P<file>[^/]+)"
    ),
}
_UNSAFE = re.compile(r"""[\x00-\x1f\x7f\u2028\u2029\ud800-\udfff/\\:*?"'`<>|&\[\]{}$%#]|^\.""")
_MAX_ID_BYTES = 150


@dataclass(frozen=True)
class Origin:
    """What a download tells about one submission."""

    name: str  # safe to show unescaped
    lms: str = ""  # "canvas", "moodle", "blackboard", or "" for a plain folder
    lms_id: str = ""  # for a plain folder, the folder's own name
    marked_late: bool = False
    submitted_at: str | None = None  # the instant in timestamp.txt
    local_time: str | None = None  # Blackboard's clock time, which has no zone
    attempt: int = 0  # grows with each upload: Canvas's attachment id, Blackboard's clock digits


@dataclass(frozen=True)
class Delivery:
    """One student's files, under the names that the student gave them."""

    student: str
    origin: Origin
    files: list[File]


def read_download(
    path: Path, assignment: str, students: Container[str] = ()
) -> tuple[list[Delivery], list[str]]:
    """Return the deliveries, and a line for everything that belongs to none of them."""
    files = list_files(path)
    unplaced: list[str] = []
    wrapper = _wrapper(files, assignment, path.stem)
    if wrapper[:-1] not in students:  # a known student's folder cannot pose as a class
        files = [replace(file, name=file.name.removeprefix(wrapper)) for file in files]
    lms = _recognise(files)
    read = _from_lms(lms, files, unplaced) if lms else _from_folders(files, assignment, unplaced)
    return read, unplaced


def is_safe(name: str) -> bool:
    """Whether a name can stand unescaped in a path, a glob, a URL, HTML and JavaScript."""
    return not _UNSAFE.search(name) and len(name.encode()) <= _MAX_ID_BYTES


def safe_id(name: str) -> str:
    """The name itself if it is safe; else a safe likeness that no other name can have."""
    if is_safe(name) and not re.search(r"~[0-9a-f]{12}$", name):
        return name
    return f"{_UNSAFE.sub('_', name)[:30]}~{hashlib.sha256(ascii(name).encode()).hexdigest()[:12]}"


def plain_origin(name: str) -> Origin:
    return Origin(_display(name), lms_id=name.encode(errors="backslashreplace").decode())


def _display(name: str) -> str:
    return _UNSAFE.sub("_", name.replace("'", "’"))


def _owner(file: File) -> str:
    """The student that a file belongs to in a plain folder, or "" for none."""
    top, slash, _ = file.name.partition("/")
    if slash:
        return "" if top == ".." else top
    return top.rpartition(".")[0] if top.lower().endswith(WORK) else ""


def _wrapper(files: list[File], assignment: str, stem: str) -> str:
    """The one folder around a whole class, as opposed to the folder of a class of one."""
    owners = {_owner(file) for file in files} - {""}
    if len(owners) != 1 or _recognise(files):
        return ""
    top = owners.pop()
    inside = [
        replace(file, name=file.name.removeprefix(top + "/"))
        for file in files
        if file.name.startswith(top + "/")
    ]
    workers = {_owner(file) for file in inside if file.name.lower().endswith(WORK)}
    one_student = any(name.lower().startswith(assignment.lower()) for name in workers)
    a_class = len(workers) > 1 or (workers and top in (stem, "submitted", "submissions"))
    return top + "/" if _recognise(inside) or (a_class and not one_student) else ""


def _recognise(files: list[File]) -> str:
    """The LMS that explains most names. A disguised name also fits its true LMS, and sooner."""

    def evidence(lms: str) -> tuple[int, int]:
        found = [m["who"] for file in files if (m := _PATTERNS[lms].fullmatch(file.name))]
        # No two Canvas files share an attachment id, unlike a Blackboard title such as `hw_1_2`.
        return len(set(found) if lms == "canvas" else found), -sum(map(len, found))

    lms = max(_PATTERNS, key=evidence)
    others = {_owner(file) for file in files if not _PATTERNS[lms].fullmatch(file.name)} - {""}
    return lms if evidence(lms)[0] >= max(len(others), 1) else ""


def _from_lms(lms: str, files: list[File], unplaced: list[str]) -> list[Delivery]:
    groups: dict[str, list[tuple[re.Match[str], File]]] = defaultdict(list)
    for file in files:
        if match := _PATTERNS[lms].fullmatch(file.name):
            groups[match["who" if lms == "blackboard" else "id"]].append((match, file))
        else:
            unplaced.append(f"{file.name}: not named as in a {lms.title()} download")
    title = os.path.commonprefix(list(groups)).rpartition("_")[0]  # noqa: RUF071 (not paths)
    deliveries = []
    for key, group in groups.items():
        if lms == "blackboard":
            deliveries.append(_blackboard(key, title, group, unplaced))
        elif len({match["name"] for match, _ in group}) > 1:
            unplaced += [f"{file.name}: several names share the id {key}" for _, file in group]
        elif lms == "canvas":
            deliveries.append(_canvas(group, unplaced))
        else:
            name = group[0][0]["name"]
            kept = [replace(file, name=match["file"]) for match, file in group]
            student = safe_id(f"{name}_{key}".replace(" ", "_"))
            deliveries.append(Delivery(student, Origin(_display(name), lms, key), kept))
    return deliveries


def _canvas(group: list[tuple[re.Match[str], File]], unplaced: list[str]) -> Delivery:
    group = sorted(group, key=lambda pair: -int(pair[0]["attempt"] or 0))
    kept: dict[str, File] = {}
    for match, file in group:
        # Canvas numbers a repeated upload, and `helper-1.py` could not be imported.
        first_name = re.sub(r"-\d+(?=\.(ipynb|zip|py)$)", "", match["file"])
        if first_name in kept:
            unplaced.append(f"{file.name}: a later upload of the same file is used")
        else:
            name = first_name if first_name.endswith(".py") else match["file"]
            kept[first_name] = replace(file, name=name)
    newest = group[0][0]
    name, user, attempt = newest["name"], newest["id"], int(newest["attempt"] or 0)
    origin = Origin(_display(name or user), "canvas", user, bool(newest["late"]), attempt=attempt)
    return Delivery(safe_id(f"{name}_{user}" if name else user), origin, list(kept.values()))


def _blackboard(
    who: str, title: str, group: list[tuple[re.Match[str], File]], unplaced: list[str]
) -> Delivery:
    # Titles and user names both may hold underscores. The receipt tells where one ends.
    name = user = who.removeprefix(title + "_")
    newest = max(match["attempt"] for match, _ in group)
    kept = []
    for match, file in group:
        if not match["file"]:
            with suppress(UserError):
                first_line = file.read()[:500].decode(errors="replace")
                told = re.match(r"[^:\n]+: *(.+) \((.+)\)", first_line)
                if told and who.endswith("_" + told[2]):
                    name, user = told.groups()
        elif match["attempt"] == newest:
            kept.append(replace(file, name=match["file"]))
        else:
            unplaced.append(f"{file.name}: a later attempt is used")
    clock = "{}-{}-{}T{}:{}:{}".format(*newest.split("-"))
    attempt = int(newest.replace("-", ""))
    origin = Origin(_display(name), "blackboard", user, local_time=clock, attempt=attempt)
    return Delivery(safe_id(user), origin, kept)


def _from_folders(files: list[File], assignment: str, unplaced: list[str]) -> list[Delivery]:
    groups: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if owner := _owner(file):
            groups[owner].append(replace(file, name=file.name.split("/", 1)[-1]))
        else:
            reason = file.refusal or "not a notebook, a zip or a student's folder"
            unplaced.append(f"{file.name}: {reason}")
    prefix = assignment + "/"
    by_assignment = any(file.name.startswith(prefix) for own in groups.values() for file in own)
    deliveries = []
    for owner, own in groups.items():
        if by_assignment:
            own = _without_other_assignments(own, assignment)
        outside = [file for file in own if not file.name.startswith(prefix)]
        if len(outside) < len(own) and not any(f.name.lower().endswith(WORK) for f in outside):
            unplaced += [f"{owner}/{file.name}: outside {prefix}" for file in outside]
            own = [
                replace(file, name=file.name.removeprefix(prefix))
                for file in own
                if file.name.startswith(prefix)
            ]
        if own:
            deliveries.append(Delivery(safe_id(owner), plain_origin(owner), own))
    return deliveries


def _without_other_assignments(files: list[File], assignment: str) -> list[File]:
    """Drop folders that nbgrader's exchange stamped, or that are named like `01_scores`."""
    pattern = re.compile(rf"([^/]+/){TIMESTAMP}$|(?!{re.escape(assignment[:3])})(\d\d_\w+/)")
    others = {m[1] or m[2] for file in files if (m := pattern.match(file.name))}
    others.discard(assignment + "/")
    return [file for file in files if file.name[: file.name.find("/") + 1] not in others]
