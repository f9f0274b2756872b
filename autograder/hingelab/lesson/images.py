"""Turns the training notebook's one setting into a data set."""

from pathlib import Path

import numpy as np

from hingelab.lesson import cifar, folders
from hingelab.lesson.dataset import Array, Dataset
from hingelab.lesson.digits import load_digits
from hingelab.lesson.notices import DataError

# About the length of a digit's row, so that the same learning rates suit every data set.
ROW_LENGTH = 2.0
HELD_OUT_SHARE, MAX_HELD_OUT = 0.2, 5000
MIN_PER_CLASS = 5


def load_images(source: str | Path, checksum: str = cifar.CHECKSUM) -> Dataset:
    """Load "digits", "cifar10", a URL or path of CIFAR-10's archive, or a folder of pictures.

    A download must match `checksum`.
    """
    if source == "digits":
        return load_digits()
    if source == "cifar10":
        source = cifar.URL
    if str(source).startswith(("http://", "https://")):
        source = cifar.download(str(source), checksum)
    path = Path(source).expanduser()
    if not source or not path.exists():
        raise DataError(
            f'Nothing is at "{source}", seen from {Path.cwd()}. Set DATA to "digits", "cifar10", '
            "the URL or path of cifar-10-binary.tar.gz, or a folder of pictures by class."
        )
    if path.is_dir():
        path = folders.unwrap(path)
        if not any((path / name).exists() for name in cifar.BATCHES):
            return _prepare(*folders.read_folder(path))
    return _prepare(cifar.read_cifar(path), cifar.CLASS_NAMES)


def _prepare(sets: dict[str, cifar.Labelled], names: tuple[str, ...]) -> Dataset:
    """Hold out the sets that are missing, then centre and scale by the training set alone."""
    images, labels = sets["train"]
    for name, count in zip(names, np.bincount(labels, minlength=len(names)), strict=True):
        if count < MIN_PER_CLASS:
            raise DataError(f'"{name}" has {count} picture(s); a class needs {MIN_PER_CLASS}.')
    rng = np.random.RandomState(0)
    remaining = rng.permutation(len(labels))
    for role in ("test", "val"):
        if role not in sets:
            held = _share_of_each_class(labels[remaining])
            sets[role] = images[remaining[held]], labels[remaining[held]]
            # Shuffled again: what is left starts with the class whose share was filled first.
            remaining = rng.permutation(remaining[~held])
    sets["train"] = images[remaining], labels[remaining]

    X = {
        role: s[0].astype(np.float32, order="C").reshape(len(s[0]), -1) for role, s in sets.items()
    }
    mean_image = X["train"].mean(axis=0, dtype=np.float64)
    for rows in X.values():
        rows -= mean_image
    length = np.sqrt(np.einsum("nd,nd->n", X["train"], X["train"]).mean())
    if length == 0:
        raise DataError("Every training picture is the same, so there is nothing to learn.")
    for rows in X.values():
        rows *= ROW_LENGTH / length
    return Dataset(
        X["train"], sets["train"][1], X["val"], sets["val"][1], X["test"], sets["test"][1],
        class_names=names, image_shape=images.shape[1:],
    )  # fmt: skip


def _share_of_each_class(labels: Array) -> Array:
    """A mask of the first examples of each class."""
    share = min(HELD_OUT_SHARE, MAX_HELD_OUT / len(labels))
    held = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        held[members[: round(share * len(members))]] = True
    return held
