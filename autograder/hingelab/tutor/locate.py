"""Finds the lines at which a wrong function goes wrong."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from hingelab.checks.key import Key
from hingelab.checks.verdicts import Verdict
from hingelab.tutor.crashes import crash
from hingelab.tutor.examples import examples_of
from hingelab.tutor.experiments import UNCHANGED, Lab
from hingelab.tutor.lines import Program, Source, python
from hingelab.tutor.milestones import is_question
from hingelab.tutor.narrowing import loop_behind, narrowed, other_end
from hingelab.tutor.reading import Unreadable, read_work
from hingelab.tutor.recording import Recorder
from hingelab.tutor.remarks import Remark
from hingelab.tutor.repairs import UNLIKELY, Repair, best_repairs
from hingelab.tutor.running import Runner, Stopped, undisturbed
from hingelab.tutor.study import Study
from hingelab.tutor.symptoms import spoilt_argument, still_looping, symptom
from hingelab.tutor.wording import on_repair, on_rival

MOST_SLIPS = 3
MOST_PLACES = 3
ADDITIONS = ("missing", "unguarded", "incomplete")
COULD_NOT_FOLLOW = "The search for the line could not follow this code"


@dataclass
class Diagnosis:
    slips: list[list[Remark]] = field(default_factory=list)
    """For each slip, the likeliest line first."""
    note: str = ""
    mended: Program | None = None
    """A version that gives the right values, which no student is shown."""

    def add(self, slips: list[list[Remark]], written: Program) -> None:
        """Later slips are seen in a partly mended program, whose changed lines stay unquoted."""
        earlier = self.slips[0][0] if self.slips else None
        for first, *others in slips:
            if first.line not in written:
                continue
            if earlier and earlier.line is not first.line:
                left = f"This is left after the change at line {earlier.number_from(first.line)}."
                first = replace(first, text=f"{first.text} {left}")
            self.slips.append([first, *(each for each in others if each.line in written)])

    @property
    def remarks(self) -> list[Remark]:
        by_line: dict[tuple[Source, int], Remark] = {}
        for rank in range(MOST_PLACES):
            for remark in (slip[rank] for slip in self.slips if rank < len(slip)):
                earlier = by_line.setdefault(remark.written_at, remark)
                if not rank and remark.text not in earlier.text:
                    joined = f"{earlier.text} {remark.text}"
                    by_line[remark.written_at] = replace(earlier, text=joined)
        return list(by_line.values())[:MOST_PLACES]


def locate(function: Callable[..., Any], key: Key, verdict: Verdict) -> Verdict:
    """The verdict with its places and its note. `key` is the practice key."""
    if verdict.status != "failed":
        return verdict
    with undisturbed():
        try:
            lab = lab_for(function, key, verdict)
            diagnosis = diagnose(lab, verdict) if lab else Diagnosis()
            places = [remark.place() for remark in diagnosis.remarks]
        except Exception as error:  # the score is fixed, and must reach the student all the same
            return replace(verdict, note=f"{COULD_NOT_FOLLOW} ({type(error).__name__}).")
    return replace(verdict, places=places, note=diagnosis.note)


def lab_for(function: Callable[..., Any], key: Key, verdict: Verdict) -> Lab | None:
    try:
        runner = Runner(read_work(function, key.exercise))
    except Unreadable:
        return None
    if not key.milestones or not runner.compiled(python(runner.work.program)):
        return None
    failed = [title for title, passed in verdict.checks.items() if passed is False]
    return Lab(runner, key.exercise, examples_of(key), failed)


def diagnose(lab: Lab, verdict: Verdict) -> Diagnosis:
    diagnosis = Diagnosis()
    program = lab.runner.work.program
    _find_slips(lab, program, diagnosis)
    if is_question(lab.exercise):
        return _without_details(lab, diagnosis)
    for name, look in (("inputs_changed", spoilt_argument), ("still_loops", still_looping)):
        if name in verdict.diagnoses and (remark := look(lab, program)):
            diagnosis.slips = [*(slip[:1] for slip in diagnosis.slips), [remark]]
    return diagnosis


def _without_details(lab: Lab, diagnosis: Diagnosis) -> Diagnosis:
    """How a formula is off would all but give the formula. A crash gives nothing away."""
    program = lab.runner.work.program
    for example in lab.standing(program).failures.values():
        recording = Recorder(lab.runner, program, pieces=True).record(example.arguments)
        if remark := crash(program, recording):
            return Diagnosis([[remark]])
    text = "Go through this line again."
    return Diagnosis([[Remark(each.line, text) for each in slip] for slip in diagnosis.slips])


def _find_slips(lab: Lab, program: Program, diagnosis: Diagnosis) -> None:
    """Mends one slip at a time, and looks for the next in what is then left."""
    standing = lab.standing(program)
    first_goal = standing.goal
    for _ in range(MOST_SLIPS):
        if not standing.failures:
            break
        parts = sorted(standing.failures, key=lambda part: standing.levels[part])
        study = Study(lab, program, standing, parts[0])
        if not study.recording.scopes or type(study.recording.run.error) is Stopped:
            return
        repairs = best_repairs(study)
        if not repairs:
            if study.example.stage != UNCHANGED:
                slips, note = narrowed(
                    [replace(study, part=p) if p != study.part else study for p in parts]
                )
                diagnosis.note = "" if diagnosis.mended else note
                diagnosis.add(slips, lab.runner.work.program)
            return
        diagnosis.add([_remarks(study, repairs)], lab.runner.work.program)
        program = repairs[0].program
        standing = lab.standing(program)
        if not diagnosis.mended and min(standing.levels) >= first_goal:
            diagnosis.mended = program


def _is_rival(other: Repair, best: Repair) -> bool:
    """The milestones cannot tell the two apart, or they are one step at two places."""
    if other.progress < best.progress or (other.is_contrived and not best.is_contrived):
        return False
    if other.edit.kind in ADDITIONS and best.edit.kind not in (*ADDITIONS, *UNLIKELY):
        return False  # it would only make up for a plain slip
    is_same_step = other.edit.lines[0].text == best.edit.lines[0].text
    return other.evidence == best.evidence or (best.edit.kind == "missing" and is_same_step)


def _remarks(study: Study, repairs: list[Repair]) -> list[Remark]:
    """The line, and one more: where the trouble shows, or one that is not ruled out."""
    repair, seen = repairs[0], symptom(study)
    best = on_repair(study, repair)
    rival = next((each for each in repairs[1:] if _is_rival(each, repair)), None)
    others = [on_rival(study, repair, rival)] if rival else []
    if repair.edit.kind == "missing":
        ends = [each for each in other_end(study, repair) if each.line is not best.line]
        others = others + ends if rival and rival.edit.kind != "missing" else ends + others
    if repair.edit.kind == "incomplete":
        others += loop_behind(study, best.line)
    if not seen:
        return [best, *others[:1]]
    if seen.line is best.line and repair.edit.kind == "incomplete":
        return [seen, *others[:1]]
    if seen.line is best.line:
        return [
            replace(best, text=f"{seen.text} {on_repair(study, repair, briefly=True).text}"),
            *others[:1],
        ]
    if others and others[0].line is not seen.line:
        text = f"{best.text} It shows on line {seen.number_from(best.line)}. {seen.text}"
        return [replace(best, text=text), others[0]]
    return [best, seen]
