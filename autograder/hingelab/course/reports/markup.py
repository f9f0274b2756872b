"""Markdown with formulas and pictures, as HTML that runs nothing and loads nothing.

The desk and the feedback pages share it. The libraries are imported on first use, because a class
whose answers are plain sentences is graded sooner without them.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from hingelab.course.reports import formulas

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from nh3 import Cleaner

# The rest of a longer text is shown as typed, which takes no time.
MOST_LINES, LONGEST_RENDERED = 1_000, 50_000
# One line that starts with a word and holds nothing that Markdown reads.
_PLAIN = re.compile(r"[^\W\d_](?:[^\W_]|[ .,;:?!'\"()%/=+-])*")
_BARE_TAG = re.compile(r"(?i)</?(?:br|b|i|u|em|strong|sub|sup) ?/?>")
_PICTURE_TAG = re.compile(r"""(?i)<img\b[^>]*?\bsrc=["']?(picture:\w+)""")
_TEXT_TAGS = """p br hr b i u em strong s sub sup code pre blockquote ul ol li h4 h5 h6 a img bdi
    table thead tbody tr th td"""
_MATH_TAGS = """math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
    munderover mtable mtr mtd mstyle mpadded menclose"""
_MATH_ATTRIBUTES = """display displaystyle mathvariant stretchy fence form accent movablelimits
    linethickness columnalign alttext notation"""


def render(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """`pictures` gives the data address for each link in the text."""
    if not pictures and _PLAIN.fullmatch(text):
        return Markup('<p dir="auto">{}</p>').format(text)
    pictures = pictures or {}
    start = "".join(text[:LONGEST_RENDERED].splitlines(keepends=True)[:MOST_LINES])
    html = _cleaned(start, _parser().render, pictures)
    if rest := text[len(start) :]:
        html += f'<pre class="typed" dir="auto">{escape(rest)}</pre>'
    # After cleaning, which would otherwise read every byte of every photograph.
    for link, address in pictures.items():
        source = f'<img src="{escape(address)}"'
        if f'<img src="{link}"' in html:
            html = html.replace(f'<img src="{link}"', source, 1)
        else:
            html += f'{source} alt="A picture in the answer">'
    return Markup(re.sub(r'<img src="picture:[^>]*>', "[The same picture again]", html))


def render_line(text: str) -> Markup:
    """Without a paragraph around it."""
    if _PLAIN.fullmatch(text):
        return Markup.escape(text)
    return Markup(_cleaned(text, _parser().renderInline, {}))


def _cleaned(text: str, to_html: Callable[..., str], pictures: Mapping[str, str]) -> str:
    markdown, found = formulas.take_out(text)
    return _cleaner().clean(formulas.put_back(to_html(markdown, {"pictures": pictures}), found))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # A link's definition and a block of HTML would each swallow the student's words.
    parser = MarkdownIt("commonmark", {"breaks": True}).disable(["reference", "html_block"])
    parser.enable(["table", "strikethrough"])
    parser.inline.ruler.before("emphasis", "times", _times)
    parser.core.ruler.push("lower_headings", _lower_headings)
    parser.add_render_rule("html_inline", _tag)
    parser.add_render_rule("image", _image)
    return parser


@cache
def _cleaner() -> "Cleaner":
    import nh3

    attributes = {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()}
    attributes |= {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "mspace": {"width"}}
    directed = ("p", "ul", "ol", "blockquote", "table", "h4", "h5", "h6")
    return nh3.Cleaner(
        tags={*_TEXT_TAGS.split(), *_MATH_TAGS.split()},
        attributes=attributes | {"*": set()},
        url_schemes={"http", "https", "picture"},
        url_relative="deny",
        set_tag_attribute_values={tag: {"dir": "auto"} for tag in directed}
        | {"a": {"target": "_blank"}, "code": {"dir": "ltr"}},
    )


_TIMES = re.compile(r"(?a)(?<=[\w)\]])\*\*?(?=[\w(])")


def _times(state: Any, silent: bool) -> bool:
    """As emphasis, `2*20 against 2*0.5` would read `220 against 20.5`."""
    match = _TIMES.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _lower_headings(state: Any) -> None:
    """An answer's headings must not pass for the page's own."""
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 3)}"


def _tag(_renderer: Any, tokens: Sequence["Token"], index: int, _options: Any, env: Any) -> str:
    """Most of what looks like HTML in an answer is `a<b and c>d`, and must stay readable."""
    tag = tokens[index].content
    if (picture := _PICTURE_TAG.match(tag)) and picture[1] in env["pictures"]:
        return f'<img src="{picture[1]}" alt="A picture in the answer">'
    return tag if _BARE_TAG.fullmatch(tag) else escape(tag)


def _image(_renderer: Any, tokens: Sequence["Token"], index: int, _options: Any, env: Any) -> str:
    link, words = str(tokens[index].attrs["src"]), tokens[index].content
    if link in env["pictures"]:
        return f'<img src="{escape(link)}" alt="{escape(words or "A picture in the answer")}">'
    return escape(f"[A picture that was not handed in: {words} {link if len(link) < 200 else ''}]")
