"""What `nbgrader_config.py` imports in a course of version 0.1, so that it stays guarded."""

from hingelab.course.nbgrader.commands import use_hingelab

__all__ = ["use_hingelab"]
