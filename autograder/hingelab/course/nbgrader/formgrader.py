"""Makes formgrader read the gradebook afresh for each request.

It keeps the rows that it has read, so even a reloaded page would miss a regrade or a mark from
the desk, and its next save would overwrite that mark.
"""

import sys
from typing import Any


def keep_formgrader_fresh() -> None:
    if handlers := sys.modules.get("nbgrader.server_extensions.formgrader.base"):
        handlers.BaseHandler.on_finish = _forget_rows


def _forget_rows(handler: Any) -> None:
    if gradebook := handler.settings["nbgrader_gradebook"]:
        gradebook.db.expire_all()
