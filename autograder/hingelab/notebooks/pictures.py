"""Pictures in a student's Markdown: attached by Jupyter, inlined by Colab, or sent as files."""

import base64
import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

from hingelab.archives import MB, File
from hingelab.errors import UserError
from hingelab.notebooks.cells import Cell

LARGEST_FILE, MOST_FILES = 20 * MB, 20  # others stay files, which the marker can still open
TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
DATA_URL = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")  # SVG has scripts
TAG = re.compile(r"""<img\b[^<>]{0,200}?\bsrc=["']?(?P<target>[^"'<>]+)[^<>]{0,200}>""")
LINK = re.compile(
    r"!?\[(?P<words>[^\[\]]{0,500})\]"
    r"""\(<?(?P<target>(?:[^()<>"\n]|\([^()\n]{0,20}\)){1,500})>?(?P<title> ?"[^"\n]{0,500}")?\)"""
)


def with_pictures(text: str, cell: Cell, files: Sequence[File]) -> tuple[str, dict[str, str]]:
    """The text with each picture as a link to `picture:<digest>`, and the data URL of each link."""
    pictures: dict[str, str] = {}

    def link_to(address: str) -> str:
        link = f"picture:{hashlib.sha256(address.encode()).hexdigest()[:16]}"
        pictures[link] = address
        return link

    attached = {f"attachment:{name}": link_to(url) for name, url in _attachments(cell).items()}
    beside = {PurePosixPath(file.name).name.casefold(): file for file in files}

    def resolved(match: re.Match[str]) -> str:
        target = unquote(match["target"].strip())
        link = target if target in pictures else attached.get(target)
        name = PurePosixPath(target.replace("\\", "/")).name.casefold()
        if not link and name in beside and len(pictures) < MOST_FILES:
            exact = (file for file in files if f"/{file.name}".endswith(f"/{target.lstrip('./')}"))
            address = _data_url(next(exact, beside[name]))
            link = address and link_to(address)
        parts = match.groupdict("")
        title = f" {parts['title'].strip()}" if parts.get("title") else ""
        return f"![{parts.get('words', '')}]({link}{title})" if link else match[0]

    text = DATA_URL.sub(lambda match: link_to(match[0]), text)
    if "](" in text or "<img" in text:
        text = TAG.sub(resolved, LINK.sub(resolved, text))
    shown = set(re.findall(r"\]\((picture:\w+)", text))
    unlinked = [f"![]({link})" for link in pictures if link not in shown]
    return "\n\n".join([text, *unlinked]).strip(), pictures


def _attachments(cell: Cell) -> dict[str, str]:
    found = {}
    for name, bundle in cell.attachments.items():
        for kind, data in bundle.items() if isinstance(bundle, dict) else ():
            encoded = "".join(map(str, data)) if isinstance(data, list) else str(data)
            address = f"data:{kind};base64,{''.join(encoded.split())}"
            if DATA_URL.fullmatch(address):
                found[name] = address
    return found


def _data_url(file: File) -> str:
    kind = TYPES.get(PurePosixPath(file.name).suffix.lower())
    if kind and file.size <= LARGEST_FILE:
        with suppress(UserError):
            return f"data:image/{kind};base64,{base64.b64encode(file.read()).decode()}"
    return ""
