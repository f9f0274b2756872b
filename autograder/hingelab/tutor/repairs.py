"""Searches for the edit that mends a program, and lets the milestones choose among several."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from hingelab.tutor.edits import Edit, Scene
from hingelab.tutor.experiments import Trial
from hingelab.tutor.halfway import halfway_edits
from hingelab.tutor.layout_edits import layout_edits
from hingelab.tutor.lines import Line, python
from hingelab.tutor.missing_steps import echoes, missing_guards, missing_steps, missing_updates
from hingelab.tutor.recording import Recorder, Recording, Site
from hingelab.tutor.small_edits import token_edits
from hingelab.tutor.study import Study
from hingelab.tutor.symptoms import accidental_table
from hingelab.tutor.wider_edits import (
    lost_terms,
    other_names,
    repeated_slips,
    storage_edits,
    wider_edits,
)

BUDGETS = (280_000, 160_000, 160_000, 205_000, 240_000)
"""For each tier, the work after which it is given up, in executed lines, so that no answer depends
on a clock. Wide edits leave some for those after them, and for a second slip's smallest edits."""
MOST_RANKED = 12
Maker = Callable[[Scene], Iterable[Edit]]
TIERS: list[list[Maker]] = [
    [token_edits, storage_edits, layout_edits, echoes],
    [missing_guards, missing_steps],
    [wider_edits],
    [missing_updates, repeated_slips],
    [lost_terms],
]
"""The smallest edits come first."""
WIDE_TIER = 2
FOR_AN_UNDEFINED_NAME: list[list[Maker]] = [TIERS[0], [other_names]]
UNLIKELY = ("extra", "harmful", "too early", "unused", "incomplete", "brackets")


@dataclass(frozen=True)
class Repair:
    edit: Edit
    program: list[Line]
    recording: Recording
    progress: int
    """The stages that it gets right, over all the returned values."""
    reach: int
    """The same, with the stages beyond the goal."""
    gained: int
    lost: int
    """How many of the student's values meet a milestone only with the edit, or only without."""
    is_at_its_line: bool
    """The first value that it brings to a milestone is that of the line that it changes."""
    is_contrived: bool
    """It adds a step that changes an argument, or whose result the reference never has."""
    tier: int

    @property
    def evidence(self) -> tuple[int, int]:
        """An edit downstream of the slip leaves values wrong, and one upstream spoils some."""
        return self.progress, self.gained - self.lost - self.is_contrived


def best_repairs(study: Study) -> list[Repair]:
    """The likeliest first, and one for each line."""
    repairs: list[Repair] = []
    table = accidental_table(study)
    is_undefined = isinstance(study.recording.run.error, NameError)
    for tier, makers in enumerate(FOR_AN_UNDEFINED_NAME if is_undefined else TIERS):
        settled = {each.edit.blamed for each in repairs if _is_whole(study, each)}
        trials = list(_trials(study, makers, settled, BUDGETS[tier]))
        trials.sort(key=lambda trial: -_progress(study, trial))
        repairs += [_assessed(study, trial, tier) for trial in _few_for_each_line(trials)]
        repairs = [each for each in repairs if _is_confirmed(study, each)]
        if table:  # to divide such a table's sum by its length would only hide the slip
            repairs = [each for each in repairs if each.edit.blamed.id <= table.line.id]
        repairs.sort(key=_rank, reverse=True)
        if repairs and _is_convincing(study, repairs[0], tier):
            break
    repairs = repairs or _halfway(study)
    best: dict[int, Repair] = {}
    for repair in repairs:
        best.setdefault(repair.edit.blamed.id, repair)
    return list(best.values())


def _halfway(study: Study) -> list[Repair]:
    """One value may meet a milestone by chance, but hardly two, or a loop's total."""
    edits = [edit for edit in halfway_edits(study) if edit.kind not in UNLIKELY]
    repairs = [_assessed(study, Trial(edit, ()), 0) for edit in edits]
    totals = [site for site in study.recording.values if study.is_loop_result(site)]
    adding = {line for site in totals for line in study.writers(site)}
    repairs = [r for r in repairs if not r.lost and (r.gained > 1 or r.edit.blamed in adding)]
    repairs = [each for each in repairs if not _breaks_an_example(study, each)]
    return sorted(repairs, key=_rank, reverse=True)[:1]


def _breaks_an_example(study: Study, repair: Repair) -> bool:
    lab = study.lab
    before, after = lab.compiled(study.program), lab.compiled(repair.program)
    return any(
        lab.right(lab.run(before, each), each) - lab.right(lab.run(after, each), each)
        for each in lab.stages[study.standing.levels[study.part]]
    )


def _is_convincing(study: Study, repair: Repair, tier: int) -> bool:
    """Whether the search may end. One value may come right by an edit that hides a slip in two."""
    if repair.lost or not repair.progress or repair.is_contrived:
        return False
    if repair.edit.kind == "missing":  # a step can often make up for a wrong line below it
        return tier >= WIDE_TIER
    if not _is_whole(study, repair):
        return repair.is_at_its_line and tier >= WIDE_TIER
    is_plain = repair.edit.kind not in UNLIKELY
    return repair.is_at_its_line or not study.example.milestones or (is_plain and tier > 0)


def _trials(study: Study, makers: list[Maker], settled: set[Line], budget: int) -> Iterator[Trial]:
    for position in _by_suspicion(study):
        if study.lab.runner.spent > budget:
            return
        scene = Scene(study.program, position, study.recording)
        seen = {python([scene.line])}
        edits = []
        has_run = scene.line.id in study.recording.scopes
        usable = [make for make in makers if has_run or make is layout_edits]
        for edit in (edit for make in usable for edit in make(scene)):
            text = python(edit.lines)
            if edit.blamed not in settled and not edit.blamed.added and text not in seen:
                seen.add(text)
                edits.append(edit)
        yield from study.lab.trials(study.program, study.standing, edits, budget)


def _by_suspicion(study: Study) -> list[int]:
    """The lines that give a right value come last, for the budget may end."""
    right = {site.line for site in study.matches}
    own = [position for position, line in enumerate(study.program) if not line.added]
    return sorted(own, key=lambda position: study.program[position].id in right)


def _few_for_each_line(trials: list[Trial]) -> list[Trial]:
    by_line: dict[Line, list[Trial]] = {}
    for trial in trials:
        by_line.setdefault(trial.edit.blamed, []).append(trial)
    in_turn = [each[turn] for turn in range(4) for each in by_line.values() if turn < len(each)]
    return in_turn[:MOST_RANKED]


def _progress(study: Study, trial: Trial) -> int:
    goal = study.standing.goal
    before = sum(min(level, goal) for level in study.standing.levels)
    return sum(min(level, goal) for level in trial.levels) - before if trial.levels else 0


def _is_whole(study: Study, repair: Repair) -> bool:
    goal = study.standing.goal
    return repair.progress == sum(max(0, goal - level) for level in study.standing.levels)


def _assessed(study: Study, trial: Trial, tier: int) -> Repair:
    program = trial.edit.applied(study.program)
    recording = Recorder(study.lab.runner, program).record(study.example.arguments)
    matches = study.matcher.matches(recording)
    gained = [site for site in matches if site not in study.matches and site.line >= 0]
    lost = [site for site in study.matches if site not in matches and site.line >= 0]
    if not gained:
        akin = study.matcher.akin(recording)
        gained = [s for s in akin if s not in study.akin and s not in study.matches and s.line >= 0]
    is_at_its_line = bool(gained) and trial.edit.blamed in study.writers(gained[0])
    progress = _progress(study, trial)
    fills_a_blank = _fills_a_blank(study, trial.edit)
    is_contrived = not fills_a_blank and _is_contrived(study, trial.edit, matches)
    return Repair(
        trial.edit,
        program,
        recording,
        progress,
        sum(trial.levels),
        len(gained) + fills_a_blank,
        len(lost),
        is_at_its_line,
        is_contrived,
        tier,
    )


def _fills_a_blank(study: Study, edit: Edit) -> bool:
    """The student has made a table of zeros for this step, and has not written into it."""
    if edit.kind != "missing":
        return False
    name = edit.lines[0].writes[0]
    tables = [table for site, table in study.recording.tables.items() if site.name == name]
    return len(tables) == 1 and tables[0].ndim > 0 and not tables[0].any()


def _is_contrived(study: Study, edit: Edit, matches: Collection[Site]) -> bool:
    step = edit.lines[0]
    if edit.kind != "missing" or "+=" in step.text:  # a running total is not yet a milestone
        return False
    name = step.writes[0]
    is_argument = not any(name in line.writes for line in study.program)
    return is_argument or (name in step.reads and Site(-1, name) not in matches)


def _is_confirmed(study: Study, repair: Repair) -> bool:
    """To end a crash is not enough: the line must then give one of the reference's values."""
    if _is_whole(study, repair):
        return True
    if not study.recording.run.error:
        return repair.progress > 0
    if isinstance(study.recording.run.error, NameError):
        return False  # any other name would end that crash
    is_plain = repair.edit.kind not in UNLIKELY
    return is_plain and not repair.lost and (repair.is_at_its_line or repair.progress > 0)


def _rank(repair: Repair) -> tuple[object, ...]:
    kind = repair.edit.kind
    likelihood = {"extra": 2, "missing": 1}.get(kind, 0 if kind in UNLIKELY else 3)
    is_direct = repair.is_at_its_line or kind == "shape"  # milestones ignore layout
    return *repair.evidence, repair.reach, likelihood, is_direct, -repair.tier, -repair.edit.start
