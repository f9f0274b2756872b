"""Who may use the desk: a browser that was given the token, on one of the desk's own pages."""

import secrets
from typing import Any

from tornado.web import Finish, RequestHandler

from hingelab.course.marking.desk import Conflict, Desk
from hingelab.errors import UserError

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
NO_TOKEN = (
    "The desk needs its token. Open the address that `hingelab mark` printed; "
    "if you have a mark to save, do so in another tab and then try again."
)


class Tokens:
    def __init__(self) -> None:
        self.lasting = secrets.token_urlsafe(24)
        # For the browser's command line, which others on the machine can read.
        self.single_use = secrets.token_urlsafe(24)

    def holds(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.lasting.encode())

    def admits(self, token: str) -> bool:
        if secrets.compare_digest(token.encode(), self.single_use.encode()):
            self.single_use = secrets.token_urlsafe(24)
            return True
        return self.holds(token)


class Guarded(RequestHandler):
    def initialize(self, desk: Desk, tokens: Tokens) -> None:
        self.desk, self._tokens = desk, tokens

    @property
    def names(self) -> bool:
        return self.get_cookie("hingelab-names") == "1"

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        request = self.request
        # Any port, since a colleague's tunnel may end on another.
        if request.host_name not in LOOPBACK:
            self._refuse("The desk answers only to 127.0.0.1 and localhost.")
        own_origin = f"http://{request.host}"
        if request.method != "GET" and request.headers.get("Origin") != own_origin:
            self._refuse("That request did not come from one of the desk's pages.")
        # Cookies are shared between ports, so each desk names its own.
        cookie = f"hingelab-desk-{request.host.rpartition(':')[2]}"
        if request.method == "GET" and self._tokens.admits(self.get_argument("token", "")):
            self.set_cookie(cookie, self._tokens.lasting, httponly=True, samesite="Lax")
            self.redirect(request.path)
            raise Finish
        if not self._tokens.holds(self.get_cookie(cookie) or ""):
            self._refuse(NO_TOKEN)

    def _refuse(self, message: str) -> None:
        self._say(403, message)
        raise Finish

    def _say(self, status: int, message: str) -> None:
        self.set_status(status)
        if self.request.method == "POST":
            self.write({"error": message})
        else:
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.write(message)

    def write_error(self, status_code: int, **details: Any) -> None:
        _, error, _ = details.get("exc_info", (None, None, None))
        if isinstance(error, UserError):
            self._say(409 if isinstance(error, Conflict) else 400, str(error))
        elif status_code == 500:
            self._say(500, "The desk failed, and changed nothing. Its terminal says why.")
        else:
            self._say(status_code, "The desk has no such page.")

    def log_exception(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if not isinstance(error, UserError):
            super().log_exception(kind, error, traceback)
