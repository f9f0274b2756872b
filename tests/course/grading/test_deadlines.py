from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.grading.deadlines import Lateness, Policy, read_policy
from hingelab.course.grading.shelf import with_time
from hingelab.course.lms.downloads import Origin
from hingelab.errors import UserError

# New York's clocks go forward on 10 March 2030, the day after this deadline.
FILE = """timezone = "America/New_York"

[02_svm]
due = 2030-03-09 23:00:00
percent_per_day = 10
max_percent = 30

[02_svm.extensions]
s002 = 2030-03-12
1003 = 2030-03-12 12:00:00+01:00
"""
LATE_ON_CANVAS = Origin("a", "canvas", "1001", marked_late=True)


@pytest.fixture
def policy(tmp_path):
    def read(old="", new="", assignment="02_svm", **formgrader):
        (tmp_path / "source/02_svm").mkdir(parents=True, exist_ok=True)
        (tmp_path / "deadlines.toml").write_text(FILE.replace(old, new, 1), "utf-8-sig")
        return read_policy(tmp_path, assignment, **formgrader)

    return read


def at(utc, lms_id=""):
    return Origin("a", lms_id=lms_id, submitted_at=f"2030-03-{utc}+00:00")


@pytest.mark.parametrize(
    ("student", "origin", "fraction"),
    [
        ("s001", at("10T04:00:00"), 0),
        ("s001", at("10T04:00:00.500000"), 0),
        ("s001", at("10T04:00:01"), 0.1),
        ("s001", at("11T04:00:00"), 0.1),
        ("s001", at("11T04:00:01"), 0.2),
        ("s001", at("30T00:00:00"), 0.3),
        ("s002", at("13T03:59:59"), 0),
        ("s002", at("13T04:00:00"), 0.1),
        ("S002", at("13T03:59:59"), 0),
        ("s003", at("12T11:00:00", "1003"), 0),
        ("s003", at("12T11:00:01", "1003"), 0.1),
    ],
)
def test_penalties_across_zones_and_summer_time(policy, student, origin, fraction):
    assert policy().lateness(student, origin).fraction == fraction


def test_the_note_gives_both_times_in_the_courses_zone(policy):
    assert policy().lateness("s001", at("11T05:00:00")).note == (
        "Submitted 2030-03-11 01:00:00 EDT, on day 2 after the deadline of"
        " 2030-03-09 23:00:00 EST: 20% of the score is deducted."
    )


def test_no_policy_means_no_penalty(tmp_path, policy):
    assert read_policy(tmp_path, "02_svm").lateness("s", at("30T00:00:00")) == Lateness(0, "")
    assert policy(assignment="01_scores").lateness("s", at("30T00:00:00")) == Lateness(0, "")


def test_a_late_mark_is_reported_without_a_duration(policy):
    fact = "Canvas marked this submission late, but not by how much"
    for lenient in (Policy(), policy()):
        assert lenient.lateness("s", LATE_ON_CANVAS) == Lateness(
            0, f"{fact}: no penalty is applied."
        )
    strict = policy("max_percent", "marked_late_percent = 15\nmax_percent")
    assert strict.lateness("s", LATE_ON_CANVAS).fraction == 0.15
    assert strict.lateness("s002", LATE_ON_CANVAS).fraction == 0
    assert strict.lateness("s", Origin("a", "canvas", "1")) == Lateness(0, "")
    assert "not known" in strict.lateness("s", Origin("a", "moodle", "1")).note


def test_blackboards_clock_is_read_in_a_zone_that_the_note_names(policy):
    origin = Origin("a", "blackboard", "a", local_time="2030-03-09T22:30:00")
    assert policy().lateness("a", origin).fraction == 0
    western = policy("", 'blackboard_timezone = "America/Chicago"\n').lateness("a", origin)
    assert western.fraction == 0.1 and "America/Chicago" in western.note


def test_brightspaces_clock_has_a_zone_of_its_own(policy):
    origin = Origin("a", "brightspace", "1", local_time="2030-03-09T22:30:00")
    assert (
        policy("", 'blackboard_timezone = "America/Chicago"\n').lateness("a", origin).fraction == 0
    )
    assert policy("", 'brightspace_timezone = "America/Chicago"\n').lateness("a", origin).fraction


def test_an_ambiguous_zone_is_the_courses_own_or_a_doubt(policy):
    origin = Origin("a", unread_time="2030-03-09 23:00:01.000000 CST")
    assert "CST" in policy().lateness("a", origin).doubt
    for zone in ("America/Chicago", "Asia/Shanghai"):
        late = policy("America/New_York", zone).lateness("a", origin)
        assert (late.fraction, late.doubt) == (0.1, "")
    assert not policy("percent_per_day = 10").lateness("a", origin).doubt


@pytest.mark.parametrize(
    ("clock", "doubt"), [("03-09 20:00", False), ("03-10 02:00", True), ("03-10 12:00", False)]
)
def test_a_time_without_a_zone_is_a_doubt_only_where_the_zone_matters(policy, clock, doubt):
    origin = with_time(Origin("a"), {"timestamp.txt": f"2030-{clock}".encode()})
    assert ("UTC or in America/New_York" in policy().lateness("a", origin).doubt) == doubt


def test_formgraders_dates_are_honoured(policy):
    given = {"due": datetime(2030, 3, 10, 4), "extensions": {"S001": timedelta(days=1)}}
    for read in (policy(**given), policy("due", "#", **given)):
        fractions = [read.lateness(name, at("11T04:00:00")).fraction for name in ("S001", "s004")]
        assert fractions == [0, 0.1]
    alone = policy(assignment="01_scores", **given).lateness("s004", at("11T04:00:00"))
    assert "on day 1 after the deadline of 2030-03-09 23:00:00 EST: no penalty" in alone.note


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"due": datetime(2030, 3, 11, 4)}, "due date .* 2030-03-11 04:00 UTC in formgrader"),
        ({"extensions": {"s002": timedelta(days=1)}}, "extension for s002 .* in formgrader"),
    ],
)
def test_dates_that_disagree_with_formgraders_are_refused(policy, given, message):
    with pytest.raises(UserError, match=message):
        policy(**given)


@pytest.mark.parametrize("name", ["deadline.toml", "deadlines.toml.txt", "Deadlines.TOML"])
def test_a_misnamed_file_is_not_ignored(tmp_path, name):
    (tmp_path / name).write_text(FILE)
    with pytest.raises(UserError, match="would be ignored"):
        read_policy(tmp_path, "02_svm")


def test_a_quoted_date_means_the_same(policy):
    assert policy("2030-03-09 23:00:00", '"2030-03-09 23:00:00"') == policy()


def test_extensions_that_name_nobody_are_found(policy):
    assert policy().unused_extensions({"x": Origin("x", "canvas", "1003")}) == ["s002"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[02_svm]", "[02_smv]", "'02_smv' is unknown"),
        ("percent_per_day", "percent_a_day", "'percent_a_day' is unknown"),
        (".extensions", ".extension", "'extension' is unknown"),
        ("New_York", "NewYork", "timezone is 'America/NewYork'"),
        ("timezone", "#", "timezone is missing"),
        ("due", "#", "due in .02_svm. is missing"),
        ("= 10", '= "10%"', "0 to 100"),
        ("= 10", "= nan", "0 to 100"),
        ("= 10", "= true", "0 to 100"),
        ("= 10", "10", "line 5"),
        ("2030-03-09 23:00:00", '"03/09/2030"', "Write a time such as"),
        ("03-09 23:00", "03-10 02:30", "change of the clocks"),
        ("s002 = 2030", "s002 = 2029", "before the due date"),
        ("s002", "s.002", "quotes"),
    ],
)
def test_typos_are_errors(policy, old, new, message):
    with pytest.raises(UserError, match=message):
        policy(old, new)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**6), 10**7), min_size=2), st.floats(0, 100))
def test_later_is_never_better_and_never_worse_than_zero(seconds, rate):
    due = datetime(2030, 1, 1, tzinfo=timezone.utc)
    times = [(due + timedelta(seconds=each)).isoformat() for each in sorted(seconds)]
    policy = Policy(due, percent_per_day=rate)
    fractions = [policy.lateness("s", Origin("s", submitted_at=time)).fraction for time in times]
    assert fractions == sorted(fractions) and 0 <= fractions[0] <= fractions[-1] <= 1
