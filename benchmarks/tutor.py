"""Measures how often the tutor points to the line of a slip, and how long it takes.

    python benchmarks/tutor.py [CORPUS] [--sample N] [--misses]

A corpus holds right solutions in `right_*.py`, named `<exercise>__<style>`, in which slips are
planted. It may hold `drafts.py` too, whose mistakes are marked `# SLIP`, `# SLIP 2`, or
`# MISSING AFTER`. The marks are stripped before the tutor sees the code.
"""

import argparse
import ast
import linecache
import random
import re
import resource
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from hingelab.checks.folder import practice_keys
from hingelab.checks.judge import judge
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.calls import live
from hingelab.tutor.locate import COULD_NOT_FOLLOW, locate
from tutor_slips import KINDS, around_gap, compiles, slips_in

PRACTICE = Path(__file__).parent / "tutor_corpus" / "practice"
MEMORY = 3 * 2**30
MARK = re.compile(r"\s*# (SLIP|MISSING AFTER)( 2)?$")


@dataclass
class Function:
    name: str
    source: str
    preamble: str
    """The imports and helpers of its file."""

    @property
    def exercise(self):
        return self.name.partition("__")[0]


@dataclass
class Outcome:
    function: Function
    group: str
    kind: str
    slips: list
    verdict: object
    seconds: float
    verdict_seconds: float
    undefined_at: int

    @property
    def is_found(self):
        most = 2 if len(self.slips) == 1 else 3
        return any(map(self.is_slip, self.verdict.places[:most]))

    @property
    def is_misled(self):
        """The first use of a name that a slip left undefined is not its line, but no wrong one."""
        places = self.verdict.places
        return bool(places) and not any(
            self.is_slip(p) or p.line == self.undefined_at for p in places
        )

    def is_slip(self, place):
        is_own = place.code.startswith(f"def {self.function.name}(")
        return is_own and any(place.line in lines for lines in self.slips)


class Course:
    def __init__(self):
        self.keys, self.owners = {}, {}
        for assignment in shipped_assignments().values():
            self.keys |= practice_keys(assignment)
            self.owners |= dict.fromkeys(assignment.points, assignment.id)

    def functions(self, path):
        text = path.read_text(encoding="utf-8")
        own, rest = [], []
        for node in ast.parse(text).body:
            source = "\n".join(text.split("\n")[node.lineno - 1 : node.end_lineno])
            is_own = getattr(node, "name", "").partition("__")[0] in self.keys
            (own if is_own else rest).append((getattr(node, "name", ""), source))
        preamble = "\n".join(source for _, source in rest)
        return [Function(name, source, preamble) for name, source in own]

    def outcome(self, function, source, group, kind, slips):
        namespace = {}
        for filename, text in (("<preamble>", function.preamble), ("<function>", source)):
            linecache.cache[filename] = (len(text), None, f"{text}\n".splitlines(True), filename)
            exec(compile(text, filename, "exec"), namespace)
        key, own = self.keys[function.exercise], namespace[function.name]
        start = time.process_time()
        verdict = judge(key, live(own), 1)
        judged = time.process_time()
        verdict = locate(own, key, verdict)
        seconds = time.process_time() - judged
        written = Function(function.name, source, function.preamble)
        first = live(own)(list(key.cases[-1].values()))
        undefined_at = first.line if first.error_type in ("NameError", "UnboundLocalError") else 0
        return Outcome(written, group, kind, slips, verdict, seconds, judged - start, undefined_at)


def planted(course, functions, count, size, rng):
    """Draws a kind and then a slip of that kind, until `count` versions have failed the checks."""
    by_kind = defaultdict(list)
    for function in functions:
        own = defaultdict(list)
        for slip in slips_in(function.source):
            own[slip.kind].append(slip)
        for kind, slips in own.items():
            # A long function has more room for a slip, though not in step with its tokens.
            by_kind[kind] += [(function, slips)] * len({slip.first for slip in slips})
    seen = set()
    for _ in range(20 * count):
        function, slips = rng.choice(by_kind[rng.choice([k for k in KINDS if k in by_kind])])
        chosen = [rng.choice(slips)]
        if size == 2:
            others = [s for s in slips_in(function.source) if s.lines.isdisjoint(chosen[0].lines)]
            if not others:
                continue
            kind = rng.choice(sorted({slip.kind for slip in others}))
            chosen.append(rng.choice([slip for slip in others if slip.kind == kind]))
        source = function.source
        for slip in chosen:
            source = slip.planted(source)
        if source in seen or not compiles(source):
            continue
        seen.add(source)
        if size == 2 and not all(_fails(course, function, slip) for slip in chosen):
            continue
        group, kind = ("single slips", chosen[0].kind) if size == 1 else ("double slips", "")
        outcome = course.outcome(function, source, group, kind, [slip.lines for slip in chosen])
        if outcome.verdict.status == "failed":
            yield outcome
            count -= 1
            if not count:
                return


def _fails(course, function, slip):
    namespace = {}
    exec(f"{function.preamble}\n{slip.planted(function.source)}", namespace)
    key = course.keys[function.exercise]
    return judge(key, live(namespace[function.name]), 1).status == "failed"


def draft(course, function):
    lines = function.source.split("\n")
    source = "\n".join(MARK.sub("", line) for line in lines)
    slips = defaultdict(set)
    for number, line in enumerate(lines, 1):
        if mark := MARK.search(line):
            slips[mark[2]] |= {number} if mark[1] == "SLIP" else around_gap(source, number)
    group = "drafts, one mistake" if len(slips) == 1 else "drafts, two mistakes"
    return course.outcome(function, source, group, "", list(slips.values()))


def row(title, outcomes, target=""):
    found = sum(outcome.is_found for outcome in outcomes) / len(outcomes)
    misled = sum(outcome.is_misled for outcome in outcomes) / len(outcomes)
    print(f"{title:<26}{len(outcomes):>5}{found:>8.1%}{misled:>12.1%}  {target}")


def report(course, outcomes, right):
    print(f"{'':<26}{'cases':>5}{'found':>8}{'only wrong':>12}  target")
    targets = {"single slips": "90% and 3%", "double slips": "70% and 3%"}
    for group in dict.fromkeys(outcome.group for outcome in outcomes):
        own = [outcome for outcome in outcomes if outcome.group == group]
        row(group, own, targets.get(group, ""))
        if group == "single slips":
            for label in (lambda o: o.kind, lambda o: course.owners[o.function.exercise]):
                for name in sorted(set(map(label, own))):
                    row(f"  {name}", [outcome for outcome in own if label(outcome) == name])
    marked = sum(bool(outcome.verdict.places) for outcome in right)
    print(f"Right solutions with a place: {marked} of {len(right)} (target 0)")
    failures = sum(outcome.verdict.note.startswith(COULD_NOT_FOLLOW) for outcome in outcomes)
    print(f"Cases on which the tutor itself failed: {failures}")
    for title, times, target in (
        ("verdict", [outcome.verdict_seconds for outcome in outcomes], 0.1),
        ("places", [outcome.seconds for outcome in outcomes], 1),
    ):
        print(
            f"CPU seconds to the {title}: mean {statistics.mean(times):.2f}, median "
            f"{statistics.median(times):.2f}, most {max(times):.2f} (target {target})"
        )


def show(outcome):
    print(f"\n--- {outcome.group} {outcome.kind}, {outcome.seconds:.2f} s")
    for number, line in enumerate(outcome.function.source.split("\n"), 1):
        print(f"{'*' if any(number in each for each in outcome.slips) else ' '}{number:>3} {line}")
    for place in outcome.verdict.places:
        print(f"Line {place.line}: {place.text}")
    print(outcome.verdict.note)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", nargs="?", type=Path, default=PRACTICE)
    parser.add_argument(
        "--sample", type=int, default=500, help="single slips; a quarter as many double"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each slip that is not found")
    options = parser.parse_args()
    # A planted slip may ask for any amount of memory, and the checks run it in this process.
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, resource.getrlimit(resource.RLIMIT_AS)[1]))
    course, rng = Course(), random.Random(options.seed)
    paths = sorted(options.corpus.glob("right_*.py"))
    if not paths:
        sys.exit(f"{options.corpus} has no right_*.py.")
    functions = [function for path in paths for function in course.functions(path)]
    right = [course.outcome(each, each.source, "right", "", []) for each in functions]
    passing = [each.function for each in right if each.verdict.status == "passed"]
    if len(passing) < len(right):
        print(f"{len(right) - len(passing)} of the right solutions fail a check, and get no slips.")
    outcomes = list(planted(course, passing, options.sample, 1, rng))
    outcomes += planted(course, passing, options.sample // 4, 2, rng)
    if (options.corpus / "drafts.py").exists():
        drafts = course.functions(options.corpus / "drafts.py")[: options.sample]
        tried = [draft(course, function) for function in drafts]
        outcomes += [outcome for outcome in tried if outcome.verdict.status == "failed"]
    for outcome in outcomes:
        if options.misses and not outcome.is_found:
            show(outcome)
    report(course, outcomes, [each for each in right if each.verdict.status == "passed"])


if __name__ == "__main__":
    main()
