"""The binary edition of CIFAR-10 (Alex Krizhevsky, 2009): download it, and read its records."""

import sys
import tarfile
import zlib
from pathlib import Path, PurePosixPath

import numpy as np

from hingelab.lesson.dataset import Array
from hingelab.lesson.notices import DataError

URL = "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz"
CHECKSUM = "md5:c32a1d4ab5d03f1284b67883e8d87530"
CLASS_NAMES = (
    "airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck",
)  # fmt: skip
BATCHES = (*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin")
RECORD_BYTES = 1 + 3 * 32 * 32
MAX_BATCH_BYTES = 10_000 * RECORD_BYTES

Labelled = tuple[Array, Array]
"""8-bit images of shape (N, 32, 32, 3), and their (N,) labels."""


def download(url: str, checksum: str) -> Path:
    """The cached archive, fetched first unless a copy with this checksum is there already."""
    if sys.platform == "emscripten":
        raise DataError(
            'CIFAR-10 needs more memory than a browser gives. Set DATA = "digits", which earns '
            "the same marks, or run this notebook on Colab or on your own computer."
        )
    import pooch  # only here: it is slow to import, and a browser has none

    pooch.get_logger().setLevel("WARNING")  # its notice repeats the address and the cache's path
    advice = (
        "Run the cell again, or set DATA to your course's mirror or to the path of a copy of "
        'cifar-10-binary.tar.gz. DATA = "digits" needs no download, and earns the same marks.'
    )
    cache = pooch.os_cache("hingelab")
    try:
        # One name for every mirror, so that a change of mirror downloads nothing.
        return Path(pooch.retrieve(url, checksum, "cifar-10.tar.gz", cache, progressbar=True))
    except OSError as error:
        # The text of a failed connection runs to several lines, and its kind says enough.
        cause = error if len(str(error)) < 160 else f"{type(error).__name__}: are you offline?"
        raise DataError(f"Could not download {url} ({cause}). {advice}") from None
    except ValueError:
        raise DataError(
            f"The download from {url} is damaged or is another file: its checksum is not "
            f"{checksum}, so it was not kept. {advice}"
        ) from None


def read_cifar(path: Path) -> dict[str, Labelled]:
    """The "train" and "test" sets in the archive, or in the folder that holds its batches."""
    try:
        files = _read_unpacked(path) if path.is_dir() else _read_archive(path)
        if missing := [name for name in BATCHES if name not in files]:
            raise ValueError(f"it has no {missing[0]}")
        *train, test = (_records(name, files[name]) for name in BATCHES)
    except (tarfile.TarError, zlib.error, EOFError, OSError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise DataError(
            f"{path} is not a whole copy of cifar-10-binary.tar.gz ({cause}). Fetch that file "
            "again; the Python and Matlab editions will not do. If this is an archive of "
            "pictures, unpack it and set DATA to the folder."
        ) from None
    return {"train": _decode(np.concatenate(train)), "test": _decode(test)}


def _read_unpacked(folder: Path) -> dict[str, bytes]:
    files = {}
    for name in BATCHES:
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                files[name] = file.read(MAX_BATCH_BYTES + 1)
    return files


def _read_archive(path: Path) -> dict[str, bytes]:
    files = {}
    with tarfile.open(path) as archive:
        for member in archive:
            name = PurePosixPath(member.name).name
            if name in BATCHES and member.isfile() and (file := archive.extractfile(member)):
                files[name] = file.read(MAX_BATCH_BYTES + 1)
        # gzip compares its checksum only at the end of the file, which tarfile stops short of.
        while archive.fileobj and archive.fileobj.read(2**20):
            pass
    return files


def _records(name: str, content: bytes) -> Array:
    if not 0 < len(content) <= MAX_BATCH_BYTES or len(content) % RECORD_BYTES:
        raise ValueError(f"{name} does not hold 1 to 10,000 whole records")
    records = np.frombuffer(content, dtype=np.uint8).reshape(-1, RECORD_BYTES)
    if records[:, 0].max() >= len(CLASS_NAMES):
        raise ValueError(f"{name} has a label above 9")
    return records


def _decode(records: Array) -> Labelled:
    """A record is a label, then the red, green and blue planes."""
    planes = records[:, 1:].reshape(-1, 3, 32, 32)
    return planes.transpose(0, 2, 3, 1), records[:, 0].astype(np.intp)
