"""Describes an image by the small patterns in it, after Coates, Lee and Ng (2011).

No label is used, and everything is fitted to the training set alone.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hingelab.lesson.dataset import Array, Dataset
from hingelab.lesson.images import ROW_LENGTH
from hingelab.lesson.notices import with_dots

REGIONS = 3  # along each side of the image
THRESHOLD = 0.5  # in standard deviations of a filter's response
CONTRAST_FLOOR = 0.0025  # of the pixels' variance; keeps flat patches flat
WHITENING_FLOOR = 0.1  # keeps whitening from magnifying noise
PATCHES_PER_FILTER, K_MEANS_ROUNDS = 250, 10
RESPONSES_AT_ONCE = 300_000  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Filters:
    """Patterns to look for in patches, with the whitening already multiplied in."""

    weights: Array
    """One column for each filter."""
    patch_shape: tuple[int, int, int]
    mean_patch: Array
    contrast_floor: float


def learn_filters(data: Dataset, count: int) -> Filters:
    """Find `count` typical patterns in whitened patches of the training images, by k-means."""
    rng = np.random.RandomState(0)
    images = _images(data.X_train[:1000], data.image_shape)
    side = min(6, images.shape[1] // 2)
    shape = (side, side, images.shape[3])
    floor = CONTRAST_FLOOR * float(images.var())
    patches = _patches(images, shape, floor)
    patches = patches[rng.randint(len(patches), size=PATCHES_PER_FILTER * count)]
    mean_patch = patches.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(patches.T))
    whitening = ((axes / np.sqrt(variances + WHITENING_FLOOR)) @ axes.T).astype(np.float32)
    patches = (patches - mean_patch) @ whitening

    centres = patches[:count].copy()
    for _ in range(K_MEANS_ROUNDS):
        # A pattern and its negative share a centre, since both signs become features.
        responses = patches @ centres.T
        strength = np.abs(responses)
        responses *= strength == strength.max(axis=1, keepdims=True)
        centres += responses.T @ patches
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    weights = whitening @ centres.T / (patches @ centres.T).std()
    return Filters(weights, shape, mean_patch, floor)


def patch_features(data: Dataset, filters: Filters) -> Dataset:
    """The same examples, as the strength of each filter and its negative in each region."""
    sets = {"training": data.X_train, "validation": data.X_val, "test": data.X_test}
    train, val, test = (
        _pooled_responses(_images(X, data.image_shape), filters, role) for role, X in sets.items()
    )
    mean = train.mean(axis=0, dtype=np.float64).astype(np.float32)
    for rows in (train, val, test):
        rows -= mean
    spread = np.sqrt(np.einsum("nd,nd->d", train, train) / len(train)) + 1e-3
    for rows in (train, val, test):
        rows *= ROW_LENGTH / len(spread) ** 0.5 / spread
    shape = (2, REGIONS, REGIONS, filters.weights.shape[1])
    return replace(data, X_train=train, X_val=val, X_test=test, image_shape=shape)


def _images(X: Array, shape: tuple[int, ...]) -> Array:
    """Rows as (N, height, width, channels), without any bias column."""
    return X[:, : np.prod(shape)].reshape(len(X), *shape[:2], -1)


def _patches(images: Array, shape: tuple[int, int, int], contrast_floor: float) -> Array:
    """Every patch of every image as a row, with its brightness and contrast taken out."""
    windows = sliding_window_view(images, (1, *shape))
    patches: Array = windows.astype(np.float32, order="C").reshape(-1, np.prod(shape))
    patches -= patches.mean(axis=1, keepdims=True)
    variances = np.einsum("pd,pd->p", patches, patches) / patches.shape[1]
    patches /= np.sqrt(variances + contrast_floor)[:, None]
    return patches


def _pooling(positions: int) -> Array:
    """The weight of each patch in each region. Regions overlap, and fade towards their edges."""
    place = (np.arange(positions) + 0.5) / positions * REGIONS - 0.5
    weights = np.maximum(0, 1 - np.abs(place - np.arange(REGIONS)[:, None]))
    weights /= weights.sum(axis=1, keepdims=True)
    return np.kron(weights, weights).astype(np.float32)


def _pooled_responses(images: Array, filters: Filters, role: str) -> Array:
    pooling = _pooling(images.shape[1] - filters.patch_shape[0] + 1)
    regions, positions = pooling.shape
    count = filters.weights.shape[1]
    pooled = np.empty((len(images), 2, regions, count), dtype=np.float32)
    step = max(1, RESPONSES_AT_ONCE // (positions * count))
    for start in with_dots(range(0, len(images), step), f"Describing the {role} images"):
        chunk = slice(start, start + step)
        patches = _patches(images[chunk], filters.patch_shape, filters.contrast_floor)
        patches -= filters.mean_patch
        responses = (patches @ filters.weights).reshape(-1, positions, count)
        pooled[chunk, 0] = pooling @ np.maximum(responses, THRESHOLD) - THRESHOLD
        pooled[chunk, 1] = -(pooling @ np.minimum(responses, -THRESHOLD)) - THRESHOLD
    # The root keeps a few strong responses from drowning the rest; rounding can dip below zero.
    np.sqrt(pooled.clip(min=0, out=pooled), out=pooled)
    return pooled.reshape(len(images), -1)
