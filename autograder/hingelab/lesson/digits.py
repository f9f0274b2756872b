"""1,797 handwritten digits of 8 × 8 pixels, small enough to ship with the course.

They are the test part of "Optical Recognition of Handwritten Digits", by E. Alpaydin and C. Kaynak
(UCI Machine Learning Repository, 1998). `digits.csv.gz` is scikit-learn's copy,
unchanged: each line holds 64 pixels from 0 to 16, then the digit.
"""

from pathlib import Path

import numpy as np

from hingelab.lesson.dataset import Dataset

FULL_INK = 16
TRAIN_SIZE, VAL_SIZE = 1097, 350


def load_digits() -> Dataset:
    """The same 1,097 training, 350 validation and 350 test digits at every call."""
    # intp, because in a browser NumPy is 32-bit, and cannot count or repeat by int64 labels.
    table = np.loadtxt(Path(__file__).with_name("digits.csv.gz"), delimiter=",", dtype=np.intp)
    # RandomState, unlike default_rng, promises the same order in every version of NumPy.
    shuffled = np.random.RandomState(0).permutation(table)
    train, val, test = np.split(shuffled, [TRAIN_SIZE, TRAIN_SIZE + VAL_SIZE])
    mean_image = train[:, :-1].mean(axis=0)
    return Dataset(
        X_train=(train[:, :-1] - mean_image) / FULL_INK,
        y_train=train[:, -1],
        X_val=(val[:, :-1] - mean_image) / FULL_INK,
        y_val=val[:, -1],
        X_test=(test[:, :-1] - mean_image) / FULL_INK,
        y_test=test[:, -1],
        class_names=tuple("0123456789"),
        image_shape=(8, 8),
    )
