"""One picture for every reader, with sliders for those who have ipywidgets."""

import inspect
from collections.abc import Callable

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure


def explore(draw: Callable[..., object], **ranges: tuple[float, float, float]) -> None:
    """Show `draw()` under a slider for each `argument=(low, high, step)`.

    Each slider starts at its argument's default. Moving one redraws the picture in its place.
    """

    def figure_for(**values: float) -> Figure:
        draw(**values)
        figure = plt.gcf()
        plt.close(figure)  # or the end of the cell would show it again
        return figure

    first = figure_for()
    try:
        import ipywidgets
    except ImportError:
        display(first)
        print("For a version with sliders, run %pip install ipywidgets and restart Jupyter.")
        return

    parameters = inspect.signature(draw).parameters
    sliders = {
        name: (ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider)(
            value=parameters[name].default,
            min=low,
            max=high,
            step=step,
            description=name,
            continuous_update=False,
            style={"description_width": "initial"},
        )
        for name, (low, high, step) in ranges.items()
    }
    messages = ipywidgets.Output()  # what the student's function prints or raises
    display(ipywidgets.VBox([*sliders.values(), messages]))
    # Outside any widget, so that a saved notebook keeps it.
    picture = display(first, display_id=True)

    def redraw(_change: object) -> None:
        messages.clear_output()
        figure = None
        with messages:
            figure = figure_for(**{name: slider.value for name, slider in sliders.items()})
        if figure:
            picture.update(figure)

    for slider in sliders.values():
        slider.observe(redraw, "value")
