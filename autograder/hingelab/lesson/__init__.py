"""Data sets and plots for the notebooks. Importing this much costs the grader next to nothing."""

from hingelab.lesson.demos import use_demos
from hingelab.lesson.notices import once_solved
from hingelab.lesson.style import use_style

__all__ = ["once_solved", "use_demos", "use_style"]
