"""Written answers and functions are found again, whatever happened to their cells."""

import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.archives import File
from hingelab.notebooks.answers import PLACEHOLDER, other_words, written_answers
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.definitions import Definition, definitions
from hingelab.notebooks.shipped import shipped_assignments

SVM = shipped_assignments()["02_svm"]
FIRST, SECOND = SVM.written_points
ANSWER = "The two probes straddle the kink.\n\nSo we see an average of two slopes."


def position(cells, cell_id):
    return next(n for n, cell in enumerate(cells) if cell.id == cell_id)


def typed(text, where="answer", assignment=SVM, name=FIRST):
    cells = list(assignment.cells)
    at = position(cells, name)
    if where == "answer":
        cells[at] = replace(cells[at], source=cells[at].source.replace(PLACEHOLDER, text))
    elif where == "over the heading":
        cells[at] = replace(cells[at], source=text)
    elif where in ("question", "next cell"):
        at += -1 if where == "question" else 1
        cells[at] = replace(cells[at], source=f"{cells[at].source} {text}")
    else:
        kind, place = where.split(" ", 1)
        at = {"before": at, "after": at + 1, "at the end": len(cells)}[place]
        cells.insert(at, Cell(kind, text, "added"))
    return cells


def stripped(cells):
    return [Cell(cell.kind, cell.source) for cell in cells]


def split(cells, at):
    halves = cells[at].source.partition("\n\n")[::2]
    head, tail = replace(cells[at], source=halves[0]), Cell(cells[at].kind, halves[1])
    return [*cells[:at], head, tail, *cells[at + 1 :]]


def merged(cells, at):
    source = "\n\n".join(cell.source for cell in cells[at : at + 2])
    return [*cells[:at], replace(cells[at], source=source), *cells[at + 2 :]]


def duplicated(cells, at):
    return [*cells[: at + 1], *cells[at:]]


NEAR = ["answer", "question", "markdown before", "markdown after", "code after", "raw after"]
FAR = ["over the heading", "next cell", "markdown at the end", "code at the end"]


@pytest.mark.parametrize("assignment", shipped_assignments().values(), ids=lambda each: each.id)
def test_an_answer_near_its_question_is_read_exactly(assignment):
    for name in assignment.written_points:
        for where in NEAR:
            cells = typed(ANSWER, where, assignment, name)
            for saved in (cells, stripped(cells)):
                answers = written_answers(assignment, saved)
                expected = f"```\n{ANSWER}\n```" if where == "code after" else ANSWER
                assert answers.pop(name).text == expected, where
                assert not any(other.text for other in answers.values())


@pytest.mark.parametrize("assignment", shipped_assignments().values(), ids=lambda each: each.id)
def test_an_untouched_answer_is_certainly_blank(assignment):
    worked = [
        replace(cell, source=cell.source.replace("raise NotI", "return 1 if W is not None else I"))
        if cell.kind == "code"
        else cell
        for cell in assignment.cells
    ]
    scratch = [*worked, Cell("code", "print(W.shape)"), Cell("code", ""), Cell("markdown", " ")]
    for cells in (assignment.cells, stripped(scratch), scratch[::-1]):
        for answer in written_answers(assignment, cells).values():
            assert (answer.text, answer.found) == ("", True)


def test_one_answer_does_not_put_the_other_in_doubt():
    other = written_answers(SVM, typed(ANSWER))[SECOND]
    assert (other.text, other.found) == ("", True)


@pytest.mark.parametrize("damage", [split, merged, duplicated])
@pytest.mark.parametrize("offset", [-1, 0])
def test_splitting_merging_or_duplicating_keeps_the_words(damage, offset):
    cells = damage(typed(ANSWER), position(SVM.cells, FIRST) + offset)
    for saved in (cells, stripped(cells)):
        text = written_answers(SVM, saved)[FIRST].text
        assert text.endswith(ANSWER) and len(text) < len(ANSWER) + 50  # at most a heading more


def test_a_formula_copied_from_the_lesson_stays_in_the_answer():
    lines = SVM.cells[position(SVM.cells, "objective")].source.split("\n")
    formula = max(lines, key=len)
    assert written_answers(SVM, typed(formula))[FIRST].text == formula.strip()


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.sampled_from([ANSWER, "0.6", "# it's the kink", "两个探测点在折点两侧"]),
    st.sampled_from(NEAR + FAR),
    st.lists(st.tuples(st.sampled_from([split, merged, duplicated]), st.integers(-2, 1))),
    st.booleans(),
    st.none() | st.randoms(use_true_random=True),
)
def test_an_answer_never_silently_scores_zero(text, where, damages, strip, shuffler):
    cells, at = typed(text, where), position(SVM.cells, FIRST)
    for damage, offset in damages[:3]:
        cells = damage(cells, at + offset)
    cells = stripped(cells) if strip else cells
    if shuffler:
        shuffler.shuffle(cells)
    answer = written_answers(SVM, cells)[FIRST]
    assert answer.text or not answer.found
    if where == "answer" and not damages:
        assert text in answer.text


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *("check(numerical_gradient)", PLACEHOLDER, "****", "Your answer to question 1"),
                *("progress()", "\n", "\n\n", " ", "[a](b)", "$x^*$", "שלום", "<b>", "\\"),
                *(cell.source for cell in SVM.cells[:12]),
            ]
        )
    )
)
def test_no_word_of_an_answer_is_altered(pieces):
    text = f"I ran {''.join(pieces)} and it passed"
    assert written_answers(SVM, typed(text))[FIRST].text == text


def with_code(name, line):
    cells = list(SVM.cells)
    at = position(cells, name)
    cells[at] = replace(cells[at], source=f"{cells[at].source}\n{line}")
    return cells


@pytest.mark.parametrize("name", ["numerical_gradient_code", "numerical_gradient", "setup"])
@pytest.mark.parametrize(
    "line",
    [
        "    # Q1: the probes straddle the kink",
        "    return x  # 0.6",
        'print("两个探测点在折点两侧")',
        "answer = 'el gradiente es un promedio'",
        '    """\n    Потому что излом\n    """',
    ],
)
def test_words_in_code_are_shown_before_a_blank_gets_0(name, line):
    cells = with_code(name, line)
    assert not any(answer.found for answer in written_answers(SVM, cells).values())
    (words,) = other_words(SVM, cells)
    assert max(line.split(), key=len) in words.text


DEEPNOTE = (
    "<a style='text-decoration:none;line-height:16px;' href='https://deepnote.com?utm_source="
    "created-in-deepnote-cell&projectId=0' target=\"_blank\">\n<img alt='Created in deepnote.com' "
    "src='data:image/svg+xml;base64,AAAA' > </img>\n"
    "Created in <span style='font-weight:600;'>Deepnote</span></a>"
)
COLAB = "https://colab.research.google.com/"


@pytest.mark.parametrize("place", ["after", "at the end"])
@pytest.mark.parametrize(
    "kind, text",
    [
        ("code", "%pip install hingelab-0.1.0-py3-none-any.whl"),
        ("code", '!pip install "hingelab-0.1.0-py3-none-any (1).whl"\nimport scipy'),
        ("markdown", DEEPNOTE),
        (
            "markdown",
            f'<a href="{COLAB}github/x"><img src="{COLAB}b.svg" alt="Open In Colab"/></a>',
        ),
        ("markdown", f"[![Open In Colab]({COLAB}b.svg)]({COLAB}github/x)"),
    ],
)
def test_a_platforms_own_cells_leave_a_blank_blank(kind, text, place):
    for answer in written_answers(SVM, typed(text, f"{kind} {place}")).values():
        assert (answer.text, answer.found) == ("", True)


def test_a_link_to_an_answer_on_a_platform_is_no_badge():
    cells = typed(f"My answers: {COLAB}drive/1", "markdown at the end")
    assert not written_answers(SVM, cells)[FIRST].found


@pytest.mark.parametrize("where", ["answer", "markdown after"])
@pytest.mark.parametrize(
    "link",
    [
        "![](my%20photo.PNG)",
        '![my working](<./pictures/my photo.png> "page 1")',
        '<img width="300" src="my photo.png">',
        "![](C:\\Users\\me\\my photo.png)",
    ],
)
def test_a_picture_beside_the_notebook_reaches_its_answer(link, where):
    files = [File("work.zip/my photo.png", 3, lambda: b"\0\0\0")]
    answers = written_answers(SVM, typed(f"See {link}.", where), files)
    ((target, address),) = answers[FIRST].pictures.items()
    assert address == "data:image/png;base64,AAAA" and f"]({target}" in answers[FIRST].text
    assert not answers[SECOND].found  # the photograph may hold both answers


def test_a_photograph_or_an_unmarked_answer_may_hold_the_other_answer():
    cells = typed("![](data:image/png;base64,AAAA)")
    assert not written_answers(SVM, cells)[SECOND].found and other_words(SVM, cells)[0].pictures

    given, at = list(SVM.cells), position(SVM.cells, FIRST)
    given[at] = replace(given[at], grading=given[at].grading | {"points": 0})
    optional = replace(SVM, cells=given)
    assert not written_answers(optional, typed(ANSWER))[SECOND].found
    assert [each.text for each in other_words(optional, typed(ANSWER))] == [ANSWER]
    assert written_answers(optional, given)[SECOND].found


def test_a_picture_in_a_far_cell_is_shown():
    cells = [*SVM.cells, Cell("markdown", "", attachments={"a.png": {"image/png": ["AA", "AA"]}})]
    assert not written_answers(SVM, cells)[FIRST].found
    assert [*other_words(SVM, cells)[0].pictures.values()] == ["data:image/png;base64,AAAA"]


def test_pictures_are_kept_and_another_picture_is_another_answer():
    def attached(kind, data):
        cells = typed("![](attachment:a)")
        at = position(cells, FIRST)
        cells[at] = replace(cells[at], attachments={"a": {kind: data}, "damaged": 3})
        return written_answers(SVM, cells)[FIRST]

    assert attached("image/png", "AAAA\n").pictures.popitem()[1] == "data:image/png;base64,AAAA"
    assert attached("image/png", "AAAA").text != attached("image/png", "BBBB").text
    assert attached("image/svg+xml", "AAAA").pictures == {}
    address = "data:image/jpeg;base64," + "A" * 100_000
    inline = written_answers(SVM, typed(f"![]({address}) and so on"))[FIRST]
    assert [*inline.pictures.values()] == [address] and "and so on" in inline.text


@pytest.mark.parametrize("unit", ["*", "\n", "data:image/png;base64", "](", "<img "])
def test_a_50_mb_cell_is_read_quickly(unit):
    cells = typed("so " + unit * (50_000_000 // len(unit)) + " there")
    start = time.process_time()
    assert written_answers(SVM, cells)[FIRST].text.startswith("so")
    assert time.process_time() - start < 10


def test_time_is_linear_in_the_number_of_cells():
    def seconds(count):
        cells, at = list(SVM.cells), position(SVM.cells, FIRST) + 1
        cells[at:at] = [Cell("code", f"svm_loss_naive_{n} = f({n})") for n in range(count)]
        start = time.process_time()
        assert written_answers(SVM, cells)[FIRST].text
        assert not definitions(SVM, cells)
        return time.process_time() - start

    assert seconds(5_000) < 30 * seconds(500)  # 100 times if it were quadratic


OWN = '''def half(x):
    return x / 2


def squared_hinge_tie(v):
    """A docstring that reaches
the margin."""
    return half(v)'''


def test_the_students_function_is_shown_rather_than_a_stub_or_a_call():
    call = Cell("code", "squared_hinge_tie(3)\n\nprint(1)\n")
    cells = [*SVM.cells, Cell("code", OWN), call, *SVM.cells]
    assert definitions(SVM, cells) == {"squared_hinge_tie": Definition("", 1, OWN)}


def test_merged_functions_keep_their_line_numbers():
    second = "car_room_to_fall = lambda: (\n    1.9\n)"
    assert definitions(SVM, [Cell("code", f"{OWN}\n\n{second}\n")]) == {
        "squared_hinge_tie": Definition("", 1, OWN),
        "car_room_to_fall": Definition("", 10, second),
    }
