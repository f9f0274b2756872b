"""Students' Markdown keeps every word, and becomes nothing that runs or loads."""

from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.reports.markup import _parser, render

PICTURE = {"picture:ab": "data:image/png;base64,AAAA"}
PIECES = [
    *"<>$\\{}[]()!`*\"'=& \n",
    *["<script>", "<img src=x onerror=f()>", "<svg ", "<!--", "</math>", "<b>", "$$", "\\text{"],
    *["javascript:f()", "http://far.invalid/", "picture:ab", "![a](", "[a](", "&lt;", "\\style{"],
]


class Read(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(str(html))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_nothing_runs_or_loads(text):
    page = Read(render(text, PICTURE))
    assert [each["src"] for tag, each in page.tags if tag == "img"] == [PICTURE["picture:ab"]]
    for tag, attributes in page.tags:
        assert tag not in ("script", "svg", "style", "iframe")
        assert not any(name.startswith("on") or name in ("style", "id") for name in attributes)
        assert attributes.get("href", "http").startswith("http")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("if a<b and c>d", "a<b and c>d"),
        ("<div>\nin a block\n</div>", "in a block"),
        ("<!-- in a comment -->", "in a comment"),
        ("**so** 2*20 against 2*0.5, W**2 and (X)**2", "so 2*20 against 2*0.5, W**2 and (X)**2"),
        ("[Note]: straddles", "straddles"),
        (r"$\text{a<b}$", "a<b"),
        ("$60% of the interval$", "60% of the interval"),
        (r"$\frac{1$", "1"),
        (r"$\def\a{\a\a}\a$", r"\def\a"),
        ("$5 or $10, $20-$30 and $7 for $x$", "$5 or $10, $20-$30 and $7 for x"),
        ("3$ or 4$", "3$ or 4$"),
        ("`$a$` and\n\n    $b$", "$a$ and\n$b$"),
        (r"$\text{60\%} \mathbb R \mathbb{1}$", "60%ℝ𝟙"),
        ("$$a\n\n" * 5_000 + "the end", "the end"),
    ],
    ids=lambda text: text[:20],
)
def test_every_word_is_kept(text, words):
    assert words in Read(render(text)).text


@pytest.mark.parametrize(
    "text",
    [
        r"so $\frac{a}{b}$",
        r"so \(\frac{a}{b}\)",
        r"so \[\frac{a}{b}\] and",
        "$$\n\\frac{a}{b}\n- c\n$$",
        "so\n$$\\begin{aligned} x &= \\frac{a}{b} \\\\ &= c \\end{aligned}$$",
        "so\n$$\n\\frac{a}{b}\n+ c\n$$\nand",
        r"so \\(\frac{a}{b}\\) and \\[c\\]",
        r"so $ \frac{a}{b} $ and $\approx$0.6",
        r"so \begin{eqnarray} x &=& \frac{a}{b} \nonumber \end{eqnarray}",
        "| $|x|$ | b |\n|---|---|\n| 1 | $\\frac{a}{b}$ |",
        "\\begin{align}\nx &= \\frac{a}{b}\n\\end{align}",
    ],
)
def test_formulas_in_each_of_their_spellings(text):
    page = Read(render(text))
    assert ("mfrac", {}) in page.tags and not set("$\\&") & set(page.text)
    assert "--" not in page.text


def test_what_a_formula_sets_apart_stays_apart():
    tags = [tag for tag, _ in Read(render(r"$$a = 1 \\ 2 = b$$")).tags]
    assert tags.count("mtr") == 2
    assert ("mspace", {"width": "1em"}) in Read(render(r"$a = 1 \quad 2 = b$")).tags


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("ab1 .,:!'\"()/=+-é", min_size=1).map(lambda text: f"a{text}"))
def test_the_short_way_for_plain_sentences_agrees_with_the_parser(text):
    assert Read(render(text)).text.strip() == Read(_parser().render(text)).text.strip()
