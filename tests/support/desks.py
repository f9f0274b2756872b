"""Drives the marking desk: the real command, and Chromium or plain requests against it."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import sync_playwright

from support.courses import ENVIRONMENT


@contextmanager
def serving(root, assignment="02_svm", port=0):
    """Gives the desk's address, with its token."""
    command = ["hingelab", "mark", assignment, "--no-browser", f"--port={port}"]
    with subprocess.Popen(
        command, cwd=root, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip()
            assert address, "the desk did not start"
            yield address
        finally:
            server.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        no_lookups = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[no_lookups]
        )


class Marker:
    """One person at the desk, in a browser of their own."""

    def __init__(self, browser, address, name):
        self.page = browser.new_context().new_page()
        self.site, self.errors = address.partition("/?")[0], []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(address)
        self.page.fill("#who-dialog input", name)
        self.page.keyboard.press("Enter")
        self.page.wait_for_selector("body[data-ready]")

    def visit(self, path):
        self.page.goto(self.site + path)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false], body[data-ready]")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def type(self, text):
        self.page.keyboard.type(text)

    def find(self, words):
        for _ in range(20):
            if words in self.answer:
                return
            self.press("ArrowRight")
        raise AssertionError(f"no answer says {words}")

    @property
    def answer(self):
        return self.page.inner_text("#answer")

    @property
    def notice(self):
        return self.page.inner_text("#notice")


class Client:
    """The calls that the desk's scripts make, without a browser."""

    def __init__(self, address, name="TA 1"):
        parts = urlsplit(address)
        self.host, self.name = parts.netloc, name
        self.token = parse_qs(parts.query)["token"][0]
        self.cookie = f"hingelab-desk-{parts.port}={self.token}"

    def request(self, path, body=None, **headers):
        """Gives the status, the headers and the content. A header of None is left out."""
        usual = {"Cookie": f"{self.cookie}; hingelab-names=1", "Origin": f"http://{self.host}"}
        headers = {name: value for name, value in (usual | headers).items() if value is not None}
        connection = HTTPConnection(self.host, timeout=60)
        content = body and json.dumps({"who": self.name, "tab": self.name} | body)
        connection.request("POST" if body else "GET", path, content, headers)
        with connection.getresponse() as response:
            return response.status, response.headers, response.read()

    def call(self, name, status=200, **body):
        code, _, content = self.request(f"/api/{name}", body)
        assert code == status, content
        return json.loads(content)

    def card(self, student, cell):
        card = None
        for _ in range(20):
            at = {"student": card["student"], "cell": cell} if card else {}
            card = self.call("open", queue=cell, move="next", **at)["card"]
            if f"<bdi>{student}</bdi>" in card["answer"]:
                return card
        raise AssertionError(f"{student} is not in the queue of {cell}")

    def save(self, card, status=200, **mark):
        seen = {name: card[name] for name in ("student", "cell", "version")}
        rubric = card["rubric"] and card["rubric"]["version"]
        return self.call("save", status, **seen, rubric=rubric, **mark)

    def tick(self, student, cell, *keys, **more):
        """Keys count from 1, as on the keyboard."""
        card = self.card(student, cell)
        items = [card["rubric"]["items"][key - 1]["id"] for key in keys]
        return self.save(card, items=items, **more)

    def edit_rubric(self, card, changes, status=200):
        """`changes` are by key; a key past the end adds an item."""
        rows = [
            {"seen": item, "text": item["text"], "points": str(item["points"]), "removed": False}
            for item in card["rubric"]["items"]
        ]
        rows.append({"seen": None, "text": "", "points": "", "removed": False})
        rows = [row | changes.get(key, {}) for key, row in enumerate(rows, 1)]
        return self.call("rubric", status, cell=card["cell"], items=rows)
