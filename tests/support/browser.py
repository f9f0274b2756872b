"""Serves a site on loopback, and drives its JupyterLab in a Chromium that reaches nothing else."""

import re
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect, sync_playwright

PATIENCE = 180_000
FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-gpu",
]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def browser_page():
    """A page, and the list of addresses elsewhere that it was refused."""
    refused = []

    def refuse(route):
        refused.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        context = browser.new_context(viewport={"width": 1280, "height": 900})
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), refuse)
        context.set_default_timeout(PATIENCE)
        try:
            yield context.new_page(), refused
        finally:
            browser.close()


def see(locator, text):
    expect(locator).to_contain_text(text, timeout=PATIENCE)


def cell_with(page, text):
    cell = page.locator(".jp-Notebook:visible .jp-CodeCell")
    return cell.filter(has=page.locator(".cm-content", has_text=text)).first


def run_cell(page, cell, code=None):
    """Gives the cell's output. With `code`, types that over the cell first."""
    cell.locator(".cm-content").click()
    if code is not None:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(code)
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea")


def wait_for_python(page):
    see(page.locator("#jp-main-statusbar"), "Idle")
