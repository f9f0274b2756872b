"""A child's scratch folder, and the changes to it that only the grader may make.

A folder of the child's own making, or a deleted file that it kept open, could fill the disk unseen.
The child can make no link, so a path that looks to be inside the folder is inside it.
"""

import errno
import os
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from hingelab.sandbox import limits

LONGEST_PATH = 500
BLOCK = 4096


class Scratch:
    def __init__(self, parent: Path, files: Mapping[str, bytes], resources: ExitStack) -> None:
        """It is removed when `resources` are closed."""
        self._parent, self._resources = parent, resources
        self.path = self._temporary_folder()
        self._trash: Path | None = None
        self._trash_numbers = count()
        self._new_folders = 0
        self._lock = threading.Lock()  # or a file could be renamed out of a count's way
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)

    def size(self) -> int:
        """Deleted files count too."""
        with self._lock:
            return _size(self.path) + (_size(self._trash) if self._trash else 0)

    def change(self, action: str, names: Sequence[object]) -> int:
        """Does what the child asks for. Gives 0, or an error number."""
        actions: dict[str, Callable[..., None]] = {
            "mkdir": self._mkdir,
            "rmdir": self._rmdir,
            "remove": self._remove,
            "rename": self._rename,
        }
        if action not in actions or len(names) != (2 if action == "rename" else 1):
            return errno.EINVAL
        try:
            with self._lock:
                actions[action](*map(self._inside, names))
        except (OSError, ValueError) as error:
            return getattr(error, "errno", None) or errno.EINVAL
        return 0

    def _inside(self, name: object) -> Path:
        if isinstance(name, str) and len(name) <= LONGEST_PATH:
            path = Path(os.path.normpath(name))
            if self.path in path.parents:
                return path
        raise OSError(errno.EACCES, "outside the scratch folder")

    def _mkdir(self, folder: Path) -> None:
        if self._new_folders == limits.NEW_FOLDERS:
            raise OSError(errno.EMLINK, "too many folders")
        folder.mkdir()
        folder.chmod(0o777)  # The child may be another user. The scratch folder keeps others out.
        self._new_folders += 1

    def _rmdir(self, folder: Path) -> None:
        folder.rmdir()
        self._new_folders -= 1

    def _remove(self, file: Path) -> None:
        if file.is_dir():
            raise OSError(errno.EISDIR, "a folder")
        self._trash = self._trash or self._temporary_folder()
        file.rename(self._trash / str(next(self._trash_numbers)))

    def _rename(self, file: Path, target: Path) -> None:
        if file.is_dir():  # which could nest folders deeper than any path reaches
            raise OSError(errno.EACCES, "a folder")
        if file != target and file.exists() and target.exists():
            self._remove(target)
        file.rename(target)

    def _temporary_folder(self) -> Path:
        folder = tempfile.TemporaryDirectory(dir=self._parent, ignore_cleanup_errors=True)
        return Path(self._resources.enter_context(folder)).resolve()


def _size(top: Path) -> int:
    total = 0
    for folder, _, names in os.walk(top):
        for name in names:
            with suppress(OSError):
                total += max(BLOCK, Path(folder, name).lstat().st_size)
    return total
