"""Lets a test take its commands and code from the manual."""

import re

from support.synthetic import ROOT


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def code_blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)\n```", text)
