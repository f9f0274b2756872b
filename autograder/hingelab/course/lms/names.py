"""Whether two spellings are one person's name: a download's, and a gradebook's."""

import re
import unicodedata


def letters(name: str) -> str:
    """What is left of a name whichever system has tidied it for a file."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def spellings(name: str) -> set[str]:
    """The name's letters, with the family name first or last."""
    parts = [letters(word) for word in re.split(r"[\s,_]+", name)]
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))} - {""}


def agree(in_download: str, in_gradebook: str) -> bool:
    """Lenient, because it only confirms an id: a middle name or a damaged accent may differ."""
    if letters(in_download) in spellings(in_gradebook):
        return True
    if letters(_ascii(in_download)) in spellings(_ascii(in_gradebook)):
        return True
    fewer, more = sorted((words(in_download), words(in_gradebook)), key=len)
    return len(fewer) > 1 and fewer <= more


def _ascii(name: str) -> str:
    return name.encode("ascii", "ignore").decode()


def words(name: str) -> set[str]:
    return {letters(word) for word in re.split(r"[\s,_-]+", name)} - {""}
