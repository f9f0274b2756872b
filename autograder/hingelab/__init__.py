"""Learn, teach and grade the loss functions of linear classifiers."""

from importlib import import_module
from typing import Any

_MODULES = {
    "check": "notebook",
    "hint": "notebook",
    "my_function": "earlier_work",
    "progress": "progress",
    "reveal": "reveal",
    "trace": "notebook",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    # On demand, so that the command line and the sandbox do not pay for NumPy here.
    if name in _MODULES:
        return getattr(import_module(f"hingelab.student.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'hingelab' has no attribute {name!r}")
