"""`hingelab mark`: serves the desk on this machine's loopback address."""

import asyncio
import socket
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from hingelab.course.layout import Course
from hingelab.course.marking import handlers
from hingelab.course.marking.desk import Desk
from hingelab.course.marking.editing import adopt_source
from hingelab.course.marking.guard import Tokens
from hingelab.errors import UserError

HOST, USUAL_PORT = "127.0.0.1", 8642
LARGEST_REQUEST = 2**20
ROUTES = {
    r"/": handlers.Overview,
    r"/mark/([^/]+)": handlers.Marking,
    r"/review": handlers.Marking,
    r"/students": handlers.Students,
    r"/student/(\w+)": handlers.OneStudent,
    r"/log": handlers.Log,
    r"/file/(\w+)/(.+)": handlers.Attachment,
    r"/api/(\w+)": handlers.Calls,
}


def open_desk(course: Course, assignment_id: str) -> tuple[Desk, list[str]]:
    """With notes on marks that followed a change of a rubric in source/."""
    desk = Desk(course, assignment_id)
    with desk.transaction():
        if not desk.records:
            raise UserError(f"Nobody has a score yet. Run `hingelab grade {assignment_id}`.")
        notes = adopt_source(desk)
    return desk, notes


async def serve(
    desk: Desk, port: int | None, browser: bool, announce: Callable[[str, int], None]
) -> None:
    """Until it is interrupted. `announce` gets the address with its token, and the port."""
    tokens, sockets = Tokens(), _listen(port)
    shared = {"desk": desk, "tokens": tokens}
    routes: list[Any] = [(pattern, handler, shared) for pattern, handler in ROUTES.items()]
    application = Application(
        routes, static_path=Path(__file__).with_name("static"), log_function=lambda _handler: None
    )
    HTTPServer(application, max_body_size=LARGEST_REQUEST).add_sockets(sockets)
    port = sockets[0].getsockname()[1]
    announce(f"http://{HOST}:{port}/?token={tokens.lasting}", port)
    if browser:
        address = f"http://{HOST}:{port}/?token={tokens.single_use}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    await asyncio.Event().wait()


def _listen(port: int | None) -> list[socket.socket]:
    """The same port as last time if it is free, so that open tabs and tunnels go on working."""
    try:
        return bind_sockets(USUAL_PORT if port is None else port, HOST)
    except OSError as error:
        if port is None:
            return bind_sockets(0, HOST)
        raise UserError(f"Port {port} cannot be used: {error.strerror}.") from error
