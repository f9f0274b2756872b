"""Keeps the numbers in a lesson's headings consecutive, whatever was dropped or added."""

import re
from collections.abc import Sequence
from itertools import count

EXERCISE = re.compile(r"(?m)^(#+ Exercise )(\d+)")
QUESTION = re.compile(r"(?m)^(#+ Question )(\d+)")
SECTION = re.compile(r"(?m)^(## )(\d+)(?=\. )")
ANSWER_LABEL = re.compile(r"(answer to question )\d+")
# Not "section 3 of" another notebook or a book.
SECTION_MENTION = re.compile(r"\b[Ss]ections? \d+(?:(?:, | and | to )\d+)*\b(?! of )")


def renumbered(texts: Sequence[str]) -> list[str]:
    """Takes a notebook's Markdown cells, in order."""
    old_sections = [match[2] for text in texts for match in SECTION.finditer(text)]
    for heading in (EXERCISE, QUESTION, SECTION):
        texts = _counted(heading, texts)

    def new_section(old: re.Match[str]) -> str:
        return str(old_sections.index(old[0]) + 1) if old[0] in old_sections else old[0]

    mended, questions_so_far = [], 0
    for text in texts:
        questions_so_far += len(QUESTION.findall(text))
        if questions_so_far:
            text = ANSWER_LABEL.sub(rf"\g<1>{questions_so_far}", text)
        mended.append(SECTION_MENTION.sub(lambda m: re.sub(r"\d+", new_section, m[0]), text))
    return mended


def _counted(heading: re.Pattern[str], texts: Sequence[str]) -> list[str]:
    numbers = count(1)
    return [heading.sub(lambda match: f"{match[1]}{next(numbers)}", text) for text in texts]
