"""Mistakes in 01_network. Students read each docstring."""

from hingelab.checks.catalogue import mistake


@mistake("affine_backward", title="db is a mean")
def bias_gradient_averaged(right, dout, cache):
    """db is N times too small. Every example uses the same b, so their slopes add up."""
    dx, dw, db = right(dout, cache)
    return dx, dw, db / len(dout)


@mistake("without_relu")
def depth_alone(right):
    """A second layer does not always add something. Try it with one input and one hidden unit."""
    return "a"
