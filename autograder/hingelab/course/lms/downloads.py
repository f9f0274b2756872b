"""What the downloads of every system have in common: whose files they are, and which count."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from hingelab.archives import File

WORK = (".ipynb", ".zip")

_UNSAFE = re.compile(r"""[\x00-\x1f\x7f\u2028\u2029\ud800-\udfff/\\:*?"'`<>|&\[\]{}$%#]|^\.""")
_MAX_ID_BYTES = 150


@dataclass(frozen=True)
class Origin:
    """What a download tells about one submission."""

    name: str  # safe to show unescaped
    lms: str = ""  # "canvas", "moodle", "brightspace", "blackboard", or "" for a plain folder
    lms_id: str = ""  # for a plain folder, the folder's own name
    marked_late: bool = False
    submitted_at: str | None = None  # the instant in timestamp.txt
    local_time: str | None = None  # a clock time in a file's name, which has no zone
    attempt: int = 0  # grows with each upload: Canvas's attachment id, or the clock's digits
    unread_time: str = ""  # a time that was given, but not understood
    reply_to: str = ""  # the part of an upload's name by which the LMS hands feedback back
    zoneless: bool = False  # timestamp.txt names no zone, so `submitted_at` takes it for UTC
    replaced_time: str = ""  # the `submitted_at` of the work that this replaced


@dataclass(frozen=True)
class Delivery:
    """One student's files, under the names that the student gave them."""

    student: str
    origin: Origin
    files: list[File]


@dataclass(frozen=True)
class Upload:
    """One file in an LMS's download."""

    entry: File  # as the LMS named it
    name: str  # as the student named it
    origin: Origin


@dataclass
class Download:
    """A download as it is being read."""

    is_slip: Callable[[Sequence[File]], bool]
    """Whether these files hold another assignment's notebook or the blank handout, and no work."""
    deliveries: list[Delivery] = field(default_factory=list)
    strays: list[tuple[File, str]] = field(default_factory=list)
    """The files that belong to nobody, each with the reason."""
    passed_over: list[str] = field(default_factory=list)
    """A line for each upload in whose place another is used."""

    def by_student(self, uploads: Iterable[Upload]) -> list[list[Upload]]:
        groups: dict[str, list[Upload]] = defaultdict(list)
        for upload in uploads:
            groups[upload.origin.lms_id].append(upload)
        clear = []
        for lms_id, group in groups.items():
            if len({upload.origin.name for upload in group}) == 1:
                clear.append(group)
            else:
                self.strays += [(u.entry, f"several names share the id {lms_id}") for u in group]
        return clear

    def newest(self, uploads: Iterable[Upload], slot: Callable[[str], str]) -> list[Upload]:
        """Of the uploads whose names share a slot, the last that is not a slip."""
        slots: dict[str, list[Upload]] = defaultdict(list)
        for upload in uploads:
            slots[slot(upload.name)].append(upload)
        used = []
        for rivals in slots.values():
            attempts = sorted({upload.origin.attempt for upload in rivals}, reverse=True)
            chosen = attempts[0]
            if len(attempts) > 1:
                chosen = next((a for a in attempts if not self._only_slips(rivals, a)), chosen)
            for upload in rivals:
                if upload.origin.attempt == chosen:
                    used.append(upload)
                elif upload.origin.attempt < chosen:
                    self.passed_over.append(f"{upload.entry.name}: a later upload is used")
                else:
                    reason = "not this assignment's work, so an earlier upload is used"
                    self.passed_over.append(f"{upload.entry.name}: {reason}")
        return sorted(used, key=lambda upload: -upload.origin.attempt)

    def _only_slips(self, uploads: list[Upload], attempt: int) -> bool:
        return self.is_slip(files_of(u for u in uploads if u.origin.attempt == attempt))


def files_of(uploads: Iterable[Upload]) -> list[File]:
    return [File(u.name, u.entry.size, u.entry.load, u.entry.refusal) for u in uploads]


def is_work(name: str) -> bool:
    return name.lower().endswith(WORK)


def work_or_name(name: str) -> str:
    """A slot: a later notebook replaces the earlier ones, and any other file only its namesake."""
    return "" if is_work(name) else name


def is_safe(name: str) -> bool:
    """Whether a name can stand unescaped in a path, a glob, a URL, HTML and JavaScript."""
    return not _UNSAFE.search(name) and len(name.encode()) <= _MAX_ID_BYTES


def safe_id(name: str) -> str:
    """The name itself if it is safe; else a safe likeness that no other name can have."""
    if is_safe(name) and not re.search(r"~[0-9a-f]{12}$", name):
        return name
    return f"{_UNSAFE.sub('_', name)[:30]}~{hashlib.sha256(ascii(name).encode()).hexdigest()[:12]}"


def safe_name(name: str) -> str:
    return _UNSAFE.sub("_", name.replace("'", "’"))
