"""One look for every plot. Series differ in dashes as well as colour, so greyscale works."""

import logging

BLUE, ORANGE, GREEN, PURPLE, GREY = "#0b4f8a", "#e08a00", "#1b8a6b", "#8e4a9e", "#666666"
HATCHES = ("", "//", "..")


def use_style() -> None:
    """Apply the course's style to every later plot."""
    # A browser builds the font cache at every start, and would say so in red.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    import matplotlib as mpl  # not above: the grader imports this module, and draws nothing
    from cycler import cycler

    mpl.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, GREY])
            + cycler(linestyle=["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.figsize": (6.4, 3.4),
            "font.size": 10,
            "image.cmap": "gray_r",
            "legend.frameon": False,
            "lines.linewidth": 2,
        }
    )
