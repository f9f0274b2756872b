"""Finds the formulas in Markdown, and turns them into MathML.

As in Jupyter, they are taken out before the Markdown is read. Otherwise a `|` in one would split a
table's cell, and a line that starts with `-` would become a list.
"""

import re
import secrets
import unicodedata
from contextlib import suppress
from functools import lru_cache
from html import escape, unescape

LONGEST = 2_000
_FORMULA = re.compile(
    rf"""(?sx)
    ```.*?``` | `[^`\n]+` | \\\$
    | \$\$ (?P<dollars>.+?) \$\$
    | (?P<environment>\\begin\{{(?P<name>[A-Za-z]+\*?)\}} .{{0,{LONGEST}}}? \\end\{{(?P=name)\}})
    | \\\\?\[ (?P<brackets>(?:(?!\\\[).)+?) \\\\?\]
    | \\\\?\( (?P<parentheses>(?:(?!\\\().)+?) \\\\?\)
    # Prices: "5$ or", "$5 to $10", and "$5 for $x$".
    | (?<=\d)\$(?=[\s.,]) | \$(?=\d[^$]*(?:\$\d|\s\$[\w\\]))
    | \$ (?P<dollar>(?:\\.|[^$\\\n]|\n(?!\s*\n))+) \$"""
)
_INLINE = ("dollar", "parentheses")
# A word to Markdown, which no student can have typed.
_STAND_IN = f"f{secrets.token_hex(8)}"
_STANDING_IN = re.compile(rf"{_STAND_IN}(\d+)x")
_LITERAL = re.compile(r"(?s)(<code.*?</code>|<[^>]*>)")

# Macros can grow without bound, and the rest would hide what the student wrote.
_SHOWN_AS_TYPED = re.compile(
    r"\\(?:[gex]?def|let|(?:re)?new(?!line)[a-z]+|DeclareMathOperator|[hv]?phantom|href)\b|(?<!\\)%"
)
# What the converter does not know, in words that it does.
_RESPELLED = {
    r"\{(?:aligned|flalign\*?)\}": "{align*}",
    r"\{(?:gather|gathered|multline|eqnarray)\*?\}": "{matrix}",
    r"\\nonumber|\\notag|\\label\{[^}]*\}": "",
    r"\\newline": r"\\\\",
    r"\\tag\b": r"\\qquad\\tag",
}


def take_out(text: str) -> tuple[str, list[re.Match[str]]]:
    """The text with a stand-in for each formula, and the formulas."""
    formulas: list[re.Match[str]] = []

    def stand_in(match: re.Match[str]) -> str:
        if not match.lastgroup:
            return match[0]
        formulas.append(match)
        return f"{_STAND_IN}{len(formulas) - 1}x"

    return _FORMULA.sub(stand_in, text), formulas


def put_back(html: str, formulas: list[re.Match[str]]) -> str:
    """What turned out to be code, or part of a link's address, is left as it was typed."""

    def as_typed(stand_in: re.Match[str]) -> str:
        return escape(formulas[int(stand_in[1])][0])

    def rendered(stand_in: re.Match[str]) -> str:
        formula = formulas[int(stand_in[1])]
        kind = str(formula.lastgroup)
        return _mathml(formula[kind], kind not in _INLINE) or f"<code>{as_typed(stand_in)}</code>"

    return "".join(
        _STANDING_IN.sub(as_typed if index % 2 else rendered, part)
        for index, part in enumerate(_LITERAL.split(html))
    )


@lru_cache(maxsize=10_000)
def _mathml(latex: str, displayed: bool) -> str | None:
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element

    if len(latex) > LONGEST or _SHOWN_AS_TYPED.search(latex):
        return None
    known = latex
    for unknown, spelling in _RESPELLED.items():
        known = re.sub(unknown, spelling, known)
    try:
        display = "block" if displayed else "inline"
        math = convert_to_element(known, display=display)
        if math.find(".//*[@linebreak]") is not None:  # browsers would join the lines
            lines = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", known)
            math = convert_to_element(rf"\displaylines{{{lines}}}", display=display)
    except Exception:  # it has no common base for what a malformed formula raises
        return None
    # Its own serialiser unescapes everything, which would turn \text{a<b} into a tag.
    for element in math.iter():
        text = re.sub(r"\\([%$&#_])", r"\1", unescape(element.text or ""))
        if element.get("mathvariant") == "double-struck":  # which Chrome ignores
            text = "".join(map(_double_struck, text))
        element.text = text
    math.set("alttext", latex)
    # Isolated, so that a Hebrew paragraph may start with one.
    return f"<bdi>{tostring(math, encoding='unicode', short_empty_elements=False)}</bdi>"


def _double_struck(character: str) -> str:
    name = re.sub("LATIN |LETTER ", "", unicodedata.name(character, ""))
    for family in ("DOUBLE-STRUCK", "MATHEMATICAL DOUBLE-STRUCK"):
        with suppress(KeyError):
            return unicodedata.lookup(f"{family} {name}")
    return character
