"""Pictures for the training notebook. Each takes plain numbers."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from hingelab.lesson.dataset import Array
from hingelab.lesson.plots import show_curves
from hingelab.lesson.style import BLUE, GREY, ORANGE

MAX_ANNOTATED = 12


def loss_curves(histories: Mapping[str, Array], window: int) -> None:
    """Each run's loss against the step, averaged over `window` steps."""
    weights = np.ones(window) / window
    smooth = {name: np.convolve(losses, weights, "valid") for name, losses in histories.items()}
    steps = np.arange(max(map(len, smooth.values()))) + (window - 1) / 2
    show_curves(steps, smooth, xlabel="step", ylabel="batch loss, smoothed", yscale="log")


def valley(paths: Mapping[str, Sequence[float]]) -> None:
    """The points that each run visits on the loss w²."""
    _, panels = plt.subplots(1, len(paths), figsize=(7.2, 2.3), sharey=True, squeeze=False)
    w = np.linspace(-2, 2)
    for axes, (title, path) in zip(panels.flat, paths.items(), strict=True):
        axes.plot(w, w**2, color=GREY, linewidth=1)
        axes.plot(path, np.square(path), "o-", color=BLUE, linewidth=1, markersize=4)
        axes.plot(path[0], path[0] ** 2, "s", color=ORANGE, markeredgecolor="black", label="start")
        axes.set(title=title, xlabel="w")
    panels[0, 0].set_ylabel("loss")
    panels[0, 0].legend(loc="upper center")


def search_table(table: Array, rates: Sequence[float], regs: Sequence[float], name: str) -> None:
    """Validation accuracy for each learning rate and λ, with the best in a frame."""
    _, axes = plt.subplots(figsize=(4.2, 1 + 0.35 * len(rates)))
    table = np.reshape(table, (len(rates), len(regs)))
    _heat_map(axes, table, [f"{rate:g}" for rate in rates], [f"{reg:g}" for reg in regs], ".1%")
    for row, column in np.argwhere(table == table.max()):
        frame = Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, ec=ORANGE, lw=3)
        axes.add_patch(frame).set(clip_on=False, zorder=3)
    axes.set(title=f"{name}: validation accuracy", xlabel="λ", ylabel="first rate")


def fold_layout(folds: Array) -> None:
    """Which examples each round of cross-validation holds out."""
    _, axes = plt.subplots(figsize=(5.6, 1.8))
    rounds = np.arange(folds.max() + 1)
    axes.pcolormesh(np.arange(len(folds)), rounds, folds == rounds[:, None], vmin=-0.15, ec="white")
    axes.set(title="dark: held out; light: trained on", xlabel="example", ylabel="round")
    axes.set(xticks=range(len(folds)), yticks=rounds)
    axes.invert_yaxis()


def fold_scores(scores: Mapping[str, Array]) -> None:
    """Each candidate's accuracy on each fold."""
    percent = {f"{name}: mean {np.mean(s):.1%}": 100 * np.asarray(s) for name, s in scores.items()}
    folds = np.arange(max(map(len, scores.values())))
    show_curves(folds, percent, xticks=folds, xlabel="fold held out", ylabel="accuracy (%)")


def confusions(counts: Array, names: Sequence[str], title: str) -> None:
    """A confusion matrix, with true classes down the side."""
    _, axes = plt.subplots(figsize=(5.2, 4.2))
    _heat_map(axes, np.asarray(counts), names, names, ".0f")
    if max(map(len, names)) > 2:
        axes.tick_params(axis="x", rotation=90)
    axes.set(title=title, xlabel="predicted class", ylabel="true class")


def _heat_map(
    axes: Axes, table: Array, rows: Sequence[str], columns: Sequence[str], style: str
) -> None:
    shades = axes.imshow(table, cmap="Blues", aspect="auto")
    axes.set_xticks(range(len(columns)), columns, parse_math=False)
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    if len(table) > MAX_ANNOTATED:
        plt.colorbar(shades)
        return
    for (row, column), value in np.ndenumerate(table):
        colour = "white" if value - table.min() > 0.6 * np.ptp(table) else "black"
        axes.text(column, row, f"{value:{style}}", ha="center", va="center", color=colour, size=9)
