"""Synthetic answers to the two questions of 02_svm, each made of a few stock sentences."""

import random

from support.synthetic import cell, student

QUESTIONS = ("written_kink", "written_wrong_labels")
# For each question and rubric item: sentences that earn it, and sentences that do not.
SENTENCES = {
    "written_kink": [
        (
            [
                "The two probes $x - h$ and $x + h$ straddle the kink, so we get an average slope.",
                r"With $h = 10^{-5}$, $\frac{f(x+h) - f(x-h)}{2h} = \frac{1.2 h}{2h} = 0.6$.",
                "One probe lands on the flat side of the hinge and the other on the slope.",
            ],
            ["It comes from floating point rounding.", "The function is not linear there.", ""],
        ),
        (
            [
                "A kink goes away with a smaller `h`, while a bug stays.",
                "I would try another random $W$: a **bug** fails again, and a kink does not.",
            ],
            ["A bug would raise an exception.", "I would read my code again.", ""],
        ),
    ],
    "written_wrong_labels": [
        (
            [
                "Under the hinge both pull equally. Squared, the outlier pulls 40 times as hard.",
                r"The hinge gives 1 against 1, and the square $2 \cdot 20$ against $2 \cdot 0.5$.",
            ],
            ["The outlier pulls 1600 times as hard.", "The larger loss always pulls harder.", ""],
        ),
        (
            [
                "I would choose the plain hinge, because a wrong label cannot dominate.",
                "So the hinge is safer: its pull is bounded.",
            ],
            ["I would choose the squared hinge, as it is smooth.", "Either will do.", ""],
        ),
    ],
}
OPENINGS = ["", "I think this is how it goes.", "In short:", "From the plot above:", "My answer."]


def answer(number, question):
    """The text, and whether it earns each rubric item. Some texts are blank, and some recur."""
    rng = random.Random(f"{question} {number}")
    earned = [rng.random() < 0.65 for _ in SENTENCES[question]]
    parts = zip(SENTENCES[question], earned, strict=True)
    body = " ".join(rng.choice(good if earns else poor) for (good, poor), earns in parts).strip()
    if not body or rng.random() < 0.1:
        return body, earned
    return f"{rng.choice(OPENINGS)} {body} That took me {number} tries.".strip(), earned


def answering(number):
    """A synthetic student's notebook, with these answers."""
    notebook = student(number)
    for question in QUESTIONS:
        cell(notebook, question)["source"] = answer(number, question)[0]
    return notebook
