"""The suites do the judging: editing one changes the flags, and a broken one stops the run."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import doubts, flag, judged

import benchsift
from benchsift.common.files import packaged
from benchsift.judge.suites import load_suite
from benchsift.judge.validator import validate

RANGE = {
    "type": "expect_column_values_to_be_between",
    "kwargs": {"column": "decode_tps", "min_value": 50},
    "meta": {"code": "house.slow", "severity": "warning", "message": "{decode_tps} tok/s on {hardware}"},
}


def write_suite(workspace, name, suite):
    (workspace.root / "expectations").mkdir(exist_ok=True)
    (workspace.root / "expectations" / name).write_text(suite if isinstance(suite, str) else json.dumps(suite))


def test_editing_a_threshold_changes_the_flags(workspace):
    pair = [{"decode_tps": 100}, {"decode_tps": 130}]
    assert doubts(judged(*pair, workspace=workspace)) == [set(), set()]
    suite = json.loads((packaged("expectations") / "consistency.json").read_text())
    suite["expectations"][0]["kwargs"]["max_value"] = 1.2
    suite["expectations"][0]["meta"]["severity"] = "error"
    write_suite(workspace, "consistency.json", suite)
    assert judged(*pair, workspace=workspace).records["status"].tolist() == ["implausible"] * 2


def test_the_documented_example_works(workspace):
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
    write_suite(workspace, "house.json", re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    result = judged({"decode_tps": 8.4}, {"decode_tps": 8.4, "backend": "vLLM", "quant": "AWQ"}, workspace=workspace)
    assert doubts(result) == [{"house.barely_used"}, set()]
    assert flag(result, 0, "house.barely_used").message == "8.4 tok/s is only 3.3% of what one RTX 4090 allows."


def test_other_kinds_of_expectation_and_equal_tests_both_work(workspace):
    dated = RANGE | {"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "date"}}
    twin = RANGE | {"meta": RANGE["meta"] | {"code": "house.twin"}}
    write_suite(
        workspace,
        "house.json",
        {"expectations": [RANGE, twin, dated | {"meta": RANGE["meta"] | {"code": "house.undated"}}]},
    )
    assert doubts(judged({"decode_tps": 30}, workspace=workspace)) == [{"house.slow", "house.twin", "house.undated"}]


@pytest.mark.parametrize("rows", [300, 6000])
def test_every_failing_row_is_flagged(rows):
    result = judged({}, *({"decode_tps": 5000 + n} for n in range(rows)))
    assert result.records["status"].tolist() == ["ok"] + ["implausible"] * rows
    assert len(result.flags) == rows


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([None, 0.5, 1, 1.5, 2, 3, float("inf")]), min_size=1, max_size=3),
    st.sampled_from([{"min_value": 1}, {"max_value": 2}, {"min_value": 1, "max_value": 2}]),
    st.fixed_dictionaries({"strict_min": st.booleans(), "strict_max": st.booleans()}),
)
def test_a_range_that_is_spared_the_library_gets_the_library_s_verdict(values, bounds, strictness):
    rule = replace(load_suite(packaged("expectations") / "duplicates.json")[0], message="", related=None)
    plain = {"column": "copies", **bounds, **strictness}
    # `mostly` changes no row's verdict, and sends the rule to the library.
    rules = [replace(rule, kwargs=plain), replace(rule, kwargs=plain | {"mostly": 1.0})]
    spared, asked = validate(pd.DataFrame({"copies": values}, dtype=float), rules)
    assert (spared.failing.tolist(), spared.checked) == (asked.failing.tolist(), asked.checked)


BROKEN = {
    "not valid JSON": "{",
    'list of "expectations"': "[]",
    "format is 2": {"meta": {"format": 2}, "expectations": []},
    "meta.severity": {"expectations": [RANGE | {"meta": RANGE["meta"] | {"severity": "fatal"}}]},
    "did you mean 'decode_tps'": {"expectations": [RANGE | {"kwargs": {"column": "Decode_tps", "min_value": 1}}]},
    "no column 'speed'": {"expectations": [RANGE | {"meta": RANGE["meta"] | {"message": "{speed}"}}]},
    "refuses it": {"expectations": [RANGE | {"type": "expect_miracles"}]},
    "cannot be run": {"expectations": [RANGE | {"kwargs": {"column": "hardware", "min_value": 1}}]},
    "kwargs.column_list: .* list": {"expectations": [RANGE | {"kwargs": {"column_list": 3}}]},
    "kwargs.column: .* string": {"expectations": [RANGE | {"kwargs": {"column": ["decode_tps"]}}]},
    "expectation 1: write an object": {"expectations": [3]},
    "min_value is 'June'. Write a date": {
        "expectations": [RANGE | {"kwargs": {"column": "date", "min_value": "June"}}]
    },
    # No row fails these.
    r"house.slow.*\{hardware:.2f\} is no format for text": {
        "expectations": [RANGE | {"meta": RANGE["meta"] | {"message": "{hardware:.2f}"}}]
    },
    r"such as \{power_w:,.0f\}": {"expectations": [RANGE | {"meta": RANGE["meta"] | {"message": "{power_w:d}"}}]},
    "single rows": {"expectations": [RANGE | {"type": "expect_column_mean_to_be_between"}]},
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_suite_stops_the_run(workspace, cause):
    write_suite(workspace, "house.json", BROKEN[cause])
    with pytest.raises(benchsift.InputError, match=rf"house\.json.*{cause}"):
        judged({}, workspace=workspace)


def test_a_folder_in_the_place_of_a_suite_is_named(workspace):
    (workspace.root / "expectations" / "house.json").mkdir(parents=True)
    with pytest.raises(benchsift.InputError, match=r"house\.json: cannot be opened"):
        judged({}, workspace=workspace)


def test_a_whole_number_can_be_a_ratio(workspace):
    rule = RANGE | {"meta": RANGE["meta"] | {"message": "{copies:x}, {copies:03d}"}}
    write_suite(workspace, "house.json", {"expectations": [rule]})
    assert flag(judged(*[{"decode_tps": 30}] * 12, workspace=workspace), 0, "house.slow").message == "12x, 012"


@pytest.mark.parametrize(
    ("bounds", "failing"),
    [
        ({"min_value": "2025-06-15"}, ["2024", "2025-05", "2025-06-01"]),
        ({"max_value": "2025-06"}, ["2025-07-01"]),
        ({"min_value": "2025-06", "max_value": "2025-06-29"}, ["2024", "2025-05", "2025-06-30", "2025-07-01"]),
        ({"min_value": "2025-05", "strict_min": True}, ["2024", "2025-05"]),
        ({"max_value": "2025-06-01", "strict_max": True}, ["2025-06", "2025-06-01", "2025-06-30", "2025-07-01"]),
    ],
)
def test_a_date_fails_a_range_only_if_all_its_days_do(workspace, bounds, failing):
    dates = ["2024", "2025", "2025-05", "2025-06", "2025-06-01", "2025-06-30", "2025-07-01", None]
    write_suite(workspace, "house.json", {"expectations": [RANGE | {"kwargs": {"column": "date", **bounds}}]})
    result = judged(*({"date": date, "decode_tps": 120 + n} for n, date in enumerate(dates)), workspace=workspace)
    assert [date for date, codes in zip(dates, doubts(result), strict=True) if "house.slow" in codes] == failing
