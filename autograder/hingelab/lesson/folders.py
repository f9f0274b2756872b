"""Pictures sorted into one folder for each class, read as 32 × 32 colour images."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from hingelab.lesson.cifar import Labelled
from hingelab.lesson.dataset import Array
from hingelab.lesson.notices import DataError, with_dots

SIZE = (32, 32)
MAX_PICTURES = 100_000
SUFFIXES = {".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
LITTER = {"__macosx", "desktop.ini", "icon\r", "thumbs.db"}
SET_FOLDERS = {
    "train": "train", "training": "train", "test": "test", "testing": "test",
    "val": "val", "valid": "val", "validation": "val",
}  # fmt: skip


def unwrap(folder: Path) -> Path:
    """Step inside the lone folder that unpacking an archive often leaves."""
    inner = _subfolders(folder)
    return inner[0] if len(inner) == 1 else folder


def read_folder(root: Path) -> tuple[dict[str, Labelled], tuple[str, ...]]:
    """The "train" set, "val" and "test" where they have folders, and the names of the classes."""
    folders, classes = _sets_and_classes(root)
    names = tuple(folder.name for folder in classes)
    if len(names) < 2:
        raise DataError(
            f"{folders['train']} needs a folder of pictures for each class, and at least two "
            "classes: for instance cats/ and dogs/."
        )
    listed = {
        role: _list_pictures(folder, classes if role == "train" else _subfolders(folder), names)
        for role, folder in folders.items()
    }
    if sum(map(len, listed.values())) > MAX_PICTURES:
        raise DataError(f"{root} holds more than {MAX_PICTURES:,} pictures. Use a part of them.")
    sets = {}
    for role, labels in listed.items():
        paths = with_dots(labels, f"Reading the {role} pictures")
        sets[role] = np.stack([_read_picture(path) for path in paths]), np.array([*labels.values()])
    return sets, names


def _sets_and_classes(root: Path) -> tuple[dict[str, Path], list[Path]]:
    """The folder of each set, and the training set's folder for each class.

    A name does not tell them apart, since `train/` may hold pictures of trains.
    """
    inner = _subfolders(root)
    named = [folder for folder in inner if folder.name.lower() in SET_FOLDERS]
    neighbours = {folder.name for folder in inner if folder not in named}
    sets = [folder for folder in named if _holds_classes(folder, neighbours)]
    roles = {SET_FOLDERS[folder.name.lower()]: folder for folder in sets}
    if len(roles) < len(sets):
        raise DataError(f"{root} has two folders for one set: {', '.join(map(str, sets))}.")
    if "train" in roles:
        classes, unused = _subfolders(roles["train"]), [f for f in inner if f not in sets]
    else:
        roles["train"] = root
        # Beside the classes, a `test/` of loose pictures is a set with no labels.
        unused = [f for f in named if f not in sets and SET_FOLDERS[f.name.lower()] != "train"]
        classes = [folder for folder in inner if folder not in sets + unused]
    for folder in unused:
        print(
            f"Left out {folder}. A set needs a folder for each class, and a class belongs in "
            f"{roles['train']}, under a name that does not mean a test or validation set."
        )
    return roles, classes


def _holds_classes(folder: Path, neighbours: set[str]) -> bool:
    """One subfolder alone may be a class's album, unless a neighbouring class shares its name."""
    inner = {each.name for each in _subfolders(folder)}
    if len(inner) == 1 and neighbours:
        return inner <= neighbours
    return bool(inner)


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in LITTER


def _subfolders(folder: Path) -> list[Path]:
    found = (path for path in folder.iterdir() if path.is_dir() and not _is_litter(path.name))
    return sorted(found, key=str)


def _files_below(folder: Path) -> Iterator[Path]:
    """At any depth, through links too, but never into the same folder twice."""
    visited: set[Path] = set()
    for parent, subfolders, files in os.walk(folder, followlinks=True):
        place = Path(parent).resolve()
        if place in visited or (visited and place in folder.resolve().parents):
            subfolders.clear()
            continue
        visited.add(place)
        subfolders[:] = sorted(name for name in subfolders if not _is_litter(name))
        yield from (Path(parent, name) for name in files if not _is_litter(name))


def _list_pictures(folder: Path, classes: list[Path], names: tuple[str, ...]) -> dict[Path, int]:
    """The label of each picture in the `classes` of one set's folder. Says what it leaves out."""
    labels = {}
    left_out = [path for path in folder.iterdir() if not (path.is_dir() or _is_litter(path.name))]
    for class_folder in classes:
        for path in _files_below(class_folder):
            if path.suffix.lower() not in SUFFIXES:
                left_out.append(path)
            elif class_folder.name not in names:
                raise DataError(f"{class_folder} is none of the training classes {names}.")
            else:
                labels[path] = names.index(class_folder.name)
            if len(labels) > MAX_PICTURES:
                return labels
    rule = "must be JPEG, PNG, GIF, BMP, TIFF or WebP, in a folder named for their class"
    if left_out:
        print(f"Left out {len(left_out)} file(s), such as {min(left_out)}: pictures {rule}.")
    if not labels:
        raise DataError(f"Found no pictures in {folder}. They {rule}.")
    return {path: labels[path] for path in sorted(labels, key=str)}


def _read_picture(path: Path) -> Array:
    """The central square, upright, with white behind anything transparent."""
    try:
        with Image.open(path) as file:
            file.draft("RGB", (256, 256))  # a large JPEG decodes much faster at a reduced size
            picture = ImageOps.exif_transpose(file)
            if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            square = ImageOps.fit(picture.convert("RGBA"), SIZE)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise DataError(f"Cannot read {path} ({error}). Replace or remove it.") from None
    return np.asarray(Image.alpha_composite(Image.new("RGBA", SIZE, "white"), square))[..., :3]
