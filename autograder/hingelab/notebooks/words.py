"""Whether a student's text holds words for a reader, rather than code or a platform's badge."""

import keyword
import re
from itertools import pairwise

# Deepnote and Colab add a badge to a notebook that is downloaded, or saved to GitHub.
PLATFORM = re.compile(r"deepnote\.com|colab\.research\.google\.com|Created in .*Deepnote")
BADGE = re.compile(r"<[^<>]*>|\]\(https?://[^()\s]*\)|Created in|Deepnote|Open [Ii]n Colab|[\W_]")
COMMENT_OR_STRING = re.compile(r"""#.*|"[^"]*"|'[^']*'""")
WORD = re.compile(r"[^\W\d_]+")
UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")
PLUMBING = re.compile(r"\s*(?:[%!]|import |from \S+ import |$)")


def is_boilerplate(kind: str, text: str) -> bool:
    """Nothing but a badge, or installs and imports."""
    if kind != "code":
        return not text or bool(
            len(text) < 10**4 and PLATFORM.search(text) and not BADGE.sub("", text)
        )
    return all(PLUMBING.match(line) and not has_words(line) for line in text.split("\n"))


def is_bare_phrase(code: str) -> bool:
    """Such as `0.6` or `yes`, alone in a code cell."""
    return not re.search(r"[=(\[]|\w\.[^\W\d]", code) and not is_boilerplate("code", code)


def has_words(line: str) -> bool:
    """A comment, a phrase in a string, or prose where Python should be."""
    if UNSPACED_SCRIPT.search(line):
        return True
    is_command = line.lstrip().startswith(("%", "!"))
    for piece in COMMENT_OR_STRING.findall(line):
        if piece.startswith("#"):
            if re.search(r"\w", piece):
                return True
        elif not is_command and _is_phrase(piece[1:-1]):
            return True
    if is_command:
        return False
    if line.startswith(('"', "'")) and re.search(r"\w", line):
        return True
    tokens = COMMENT_OR_STRING.sub("''", line).split()
    return any(_is_word(one) and _is_word(two.rstrip(".,?!")) for one, two in pairwise(tokens))


def _is_phrase(string: str) -> bool:
    return " " in string and len(WORD.findall(string)) > 1 and not string.startswith("/")


def _is_word(token: str) -> bool:
    """Two of these in a row are never Python."""
    return token.isalnum() and not keyword.iskeyword(token) and not keyword.issoftkeyword(token)
