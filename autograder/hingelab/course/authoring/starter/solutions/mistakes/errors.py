"""Wrong answers to recognise. Each gets a right function first, and students read its docstring."""

from hingelab.checks.catalogue import mistake


@mistake("mean_squared_error")
def gradient_not_averaged(right, predictions, targets):
    """The gradient is N times too large. The loss is a mean, so its slopes are divided by N too."""
    loss, gradient = right(predictions, targets)
    return loss, gradient * len(targets)
