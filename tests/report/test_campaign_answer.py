"""The sentence that opens a campaign's report is true, and claims no more than the runs show."""

import html
import math
import re

import pytest

from aerorig.report.campaign import write_campaign_report
from aerorig.report.campaign_answer import answers, most_secure_that_meet
from aerorig.report.campaign_rows import ranked, span_of_waits
from tests.report.summaries import MANIFEST, configuration, timed

FAST, SLOW, NEVER = [5] * 300, [30] * 300, [math.inf] * 300
REAL = {"mode": "radio", "clock": "wall", "client_runs_on": "board", "server_runs_on": "board"}
CLASSICAL = {"security_tier": "classical"}
ONLY_95 = "time limit of 16 s for 95 % of handshakes (the limit of 20 s for 99 % is undecided)"
ONE = "In simulation on vhf, the one configuration"
NOT_SHOWN = f"{ONE} is not shown to meet its time budget, since"


def of(waits_s, link="vhf", best_case="", **changes):
    return configuration(timed(*waits_s, **changes), link, best_case)


def without_result(error, runs=300):
    return configuration([{"ok": False, "error": error}] * runs)


CASES = {
    "met": ([of(FAST)], f"{ONE} meets its time budget of 16 s."),
    "met, with too few runs for the second limit": ([of([5] * 59)], f"{ONE} meets its {ONLY_95}."),
    "one run too few": ([of([5] * 58)], f"{NOT_SHOWN} it takes 59 runs to show a pass."),
    "one run": ([of([5])], f"{NOT_SHOWN} it takes 59 runs to show a pass."),
    "within the first limit, but over the second": (
        [of([5] * 970 + [30] * 30)],
        f"{ONE} misses its time budget.",
    ),
    "too near": ([of([5] * 95 + [17] * 5)], f"{NOT_SHOWN} too many runs were slow or failed."),
    "a fast best case": (
        [of(FAST, best_case="ideal equipment")],
        f"{NOT_SHOWN} a best case can only prove a miss.",
    ),
    "slow best cases": (
        [of(SLOW, best_case="a quiet channel")] * 2,
        "In simulation on vhf, both configurations miss their time budget, even as a best case.",
    ),
    "not all are best cases": (
        [of(SLOW, best_case="a quiet channel"), of(SLOW), of(SLOW)],
        "In simulation on vhf, all 3 configurations miss their time budget.",
    ),
    "untimed": ([of([None] * 300)], f"{NOT_SHOWN} runs were not timed."),
    "a few failures": (
        [of([5] * 998 + [math.inf] * 2)],
        f"{ONE} meets its time budget of 16 s; 2 of 1,000 handshakes failed.",
    ),
    "fast whenever it completes": (
        [of([5] * 200 + [math.inf] * 100)],
        f"{ONE} misses its time budget; 100 of 300 handshakes failed.",
    ),
    "only failures": ([of(NEVER), of([math.inf])], "In simulation on vhf, no handshake completed."),
    "only refusals": (
        [without_result("refused: too large")],
        "On vhf, no handshake was tried, since no configuration can work.",
    ),
    "only skips": (
        [without_result("skipped: no BIKE")],
        "Nothing is shown, since every configuration was skipped.",
    ),
    "a skip": (
        [of(FAST), of(FAST), without_result("skipped: no BIKE")],
        "In simulation on vhf, both configurations meet their time budget of 16 s; 1 more "
        "configuration could not be run.",
    ),
    "a board that hung": (
        [of([5] * 299 + [math.inf]) | {"bench_faults": 1}],
        f"{ONE} meets its {ONLY_95}; 1 of 300 handshakes failed; a board hung or crashed in 1 run.",
    ),
    "none met": (
        [of(SLOW), of([5]), of(FAST, best_case="a quiet channel")],
        "In simulation on vhf, none of 3 configurations is shown to meet its time budget: 1 "
        "misses it and 2 are undecided, since it takes 59 runs to show a pass, or since a best "
        "case can only prove a miss.",
    ),
    "one link is not served": (
        [of(FAST), of([5] * 59), of([400] * 300, "hf"), of(NEVER, "hf")],
        "In simulation on vhf and hf, 2 of 4 configurations meet their time limit of 16 s for 95 % "
        "of handshakes (the limit of 20 s for 99 % is undecided for 1 of them), but none on hf; "
        "1 misses the budget and 1 never completed; 300 of 959 handshakes failed.",
    ),
    "only classical": (
        [of(FAST, **CLASSICAL), of(SLOW)],
        "In simulation on vhf, 1 of 2 configurations meets its time budget of 16 s, but none "
        "with post-quantum keys; 1 misses the budget.",
    ),
    "classical alone": (
        [of(FAST, **CLASSICAL)],
        f"{ONE} meets its time budget of 16 s, but without post-quantum keys.",
    ),
    "only a reconnection, on one of two links": (
        [of(FAST, stage="reconnection"), of(FAST, **CLASSICAL), of(SLOW), of(FAST, "ldacs")],
        "In simulation on vhf and ldacs, 3 of 4 configurations meet their time budget of 16 s, "
        "but none with post-quantum keys in a first contact on vhf; 1 misses the budget.",
    ),
    "only with classical certificates": (
        [of(FAST, security_tier="post-quantum keys"), of(SLOW)],
        "In simulation on vhf, 1 of 2 configurations meets its time budget of 16 s, but none "
        "with a fully post-quantum first contact; 1 misses the budget.",
    ),
    "only by giving something up": (
        [of(FAST) | {"gives_up": "names"}, of(FAST, security_weakness=["HQC-128"]), of(SLOW)],
        "In simulation on vhf, 2 of 3 configurations meet their time budget of 16 s, but none "
        "with a fully post-quantum first contact that gives nothing up; 1 misses the budget.",
    ),
    "two budgets": (
        [of([5] * 59), of([200] * 59, "hf")],
        "In simulation on vhf and hf, both configurations meet their time limit for 95 % of "
        "handshakes (the limit for 99 % or 99.9 % is undecided).",
    ),
    "a refusal is no failed handshake": (
        [of(SLOW), without_result("refused: too large")],
        "In simulation on vhf, neither configuration is shown to meet its time budget: 1 misses it "
        "and 1 can't work at all.",
    ),
    "radios and boards": (
        [of(FAST, **REAL)] * 2,
        "With cabled radios on vhf, both configurations meet their time budget of 16 s.",
    ),
    "radios and a PC": (
        [of(FAST, **REAL), of(FAST, mode="radio")],
        "With cabled radios and a PC for a board on vhf, both configurations meet their time "
        "budget of 16 s.",
    ),
    "one link without radios": (
        [of(FAST, **REAL), of(FAST, "ldacs")],
        "Partly in simulation on vhf and ldacs, both configurations meet their time budget of "
        "16 s.",
    ),
    "one run without radios": (
        [configuration(timed(*FAST, **REAL) + timed(5))],
        f"{ONE} meets its time budget of 16 s.",
    ),
    "virtual radios": ([of(FAST, mode="virtual-radio")], f"{ONE} meets its time budget of 16 s."),
    "an emulator": (
        [of(FAST, client_runs_on="emulated"), of(SLOW)],
        "In simulation on vhf, nothing is shown about the time budget, since the CPU times are "
        "emulated.",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_answer(case):
    summary, sentence = CASES[case]

    assert answers(summary) == [sentence]


@pytest.mark.parametrize("case", ["met", "only refusals", "only skips", "untimed"])
def test_the_report_opens_with_it(case, tmp_path):
    summary, sentence = CASES[case]
    write_campaign_report(tmp_path / "report.html", MANIFEST, summary, None)

    first = re.search(r"</h1>\s*<p[^>]*>(.*?)</p>", (tmp_path / "report.html").read_text())[1]
    assert html.unescape(first) == sentence


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ([7, 7], "less air time than sealing each message once it has carried 7 messages."),
        ([1], "once it has carried 1 message."),
        ([3, 8], "once it has carried 3 to 8 messages."),
        ([40], "40 messages (by extrapolation)."),
        ([3, math.inf], "3 messages in 1 of 2 configurations, and never in 1."),
        ([math.inf], "a DTLS session never takes less air time than sealing each message."),
        ([3, None], "in 1 of 2 configurations, leaving out 300 runs that could not be compared."),
        ([None], "no run could compare a DTLS session with sealed messages."),
    ],
)
def test_a_campaign_of_sealed_messages_answers_its_own_question_first(counts, words):
    summary = [
        of(SLOW)
        | {"sealed_suite": "X25519", "break_even_messages": count}
        | {"break_even_runs": 300 if count else 0, "break_even_extrapolated": count == 40}
        for count in counts
    ]
    first, second = answers(summary)

    assert first.startswith("In simulation on vhf, ")
    assert first.endswith(words)
    assert "time budget" in second


def test_among_equals_in_security_none_is_called_the_best():
    tied = [of([5] * 300), of([6] * 300)]
    others = [of([1] * 300, **CLASSICAL), of(SLOW, security_level=5), of([1], security_level=5)]
    unchecked = of([1] * 300, security_level=5) | {"security_name_waived": True}

    assert most_secure_that_meet([*others, unchecked, *tied]) == tied


def test_to_miss_the_second_limit_ranks_as_a_miss():
    stragglers, undecided = of([1] * 970 + [30] * 30), of([5])

    assert stragglers["budget_nominal"] == "met"
    assert ranked([stragglers, undecided]) == [undecided, stragglers]


def test_the_span_of_a_link_s_waits_does_not_hide_a_failure():
    assert span_of_waits([of(SLOW), of(FAST), of([None] * 5)]) == "5.00 to 30.0"
    assert span_of_waits([of(FAST), of(NEVER)]) == "5.00 to failed"


@pytest.mark.parametrize(
    ("link", "runs", "shown", "absent"),
    [
        ("vhf", 300, ['"number">99th percentile', ">Median", ">7.00 <"], ["99.9", "Too few"]),
        ("hf", 300, ["99.9th percentile needs 2,995"], ["99th", ">7.00 <"]),
        ("vhf", 4, [">Mean", "median needs 5", "99th percentile needs 299"], [">Median", "99.9"]),
    ],
)
def test_the_ranking_has_the_percentiles_of_its_own_budget(tmp_path, link, runs, shown, absent):
    summary = [of([5] * (runs - 4) + [7] * 4, link)]
    write_campaign_report(tmp_path / "report.html", MANIFEST | {"runs": runs}, summary, None)
    ranking = (tmp_path / "report.html").read_text().partition('id="ranking"')[2]

    assert [words for words in shown if words not in ranking] == []
    assert [words for words in absent if words in ranking] == []
