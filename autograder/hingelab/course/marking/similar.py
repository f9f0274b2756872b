"""Orders answers so that those with the same words come next to each other."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

VOCABULARY = 800
LARGEST_CHAIN = 300
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)?|[^\W\d\u3040-\u9fff]+")


def by_similarity(texts: Sequence[str]) -> list[int]:
    """The texts' positions, in a new order. Equal texts are always adjacent."""
    positions: dict[str, list[int]] = {}
    for position, text in enumerate(texts):
        positions.setdefault(text, []).append(position)
    distinct = list(positions)
    order = _arrange(_weighted_words(distinct), np.arange(len(distinct)))
    return [position for index in order for position in positions[distinct[index]]]


def _weighted_words(texts: Sequence[str]) -> NDArray[np.float32]:
    """A unit row for each text, in which rare words weigh most."""
    words = [set(WORD.findall(text.casefold())) for text in texts]
    counts = Counter(word for each in words for word in each)
    common = sorted(counts, key=lambda word: (-counts[word], word))[:VOCABULARY]
    columns = {word: column for column, word in enumerate(common) if counts[word] > 1}
    rows = np.zeros((len(texts), len(columns)), np.float32)
    for row, each in zip(rows, words, strict=True):
        row[[columns[word] for word in each if word in columns]] = 1
    rows *= np.log([(1 + len(texts)) / counts[word] for word in columns])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
    return rows


def _arrange(rows: NDArray[np.float32], chosen: NDArray[np.intp]) -> list[int]:
    """Chaining compares every pair, so a large class is first halved where it differs most."""
    if len(chosen) <= LARGEST_CHAIN:
        return [int(chosen[index]) for index in _chain(rows[chosen])]
    centred = rows[chosen] - rows[chosen].mean(axis=0)
    along = centred @ centred[0]
    for _ in range(8):  # power iteration, towards the first principal component
        along = centred @ (along @ centred)
        along /= np.linalg.norm(along) + 1e-9
    halves = np.array_split(chosen[np.argsort(along, kind="stable")], 2)
    return [index for half in halves for index in _arrange(rows, half)]


def _chain(rows: NDArray[np.float32]) -> list[int]:
    """From the most typical answer, each time to the nearest that is left."""
    likeness = rows @ rows.T
    order: list[int] = []
    candidates = likeness.sum(axis=1)
    for _ in rows:
        order.append(int(candidates.argmax()))
        likeness[:, order[-1]] = -1
        candidates = likeness[order[-1]]
    return order
