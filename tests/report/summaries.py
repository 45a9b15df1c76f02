"""Campaigns' summaries, made by the real statistics from runs that a test states."""

import math

from aerorig.campaigns.budgets import budget_for
from aerorig.campaigns.summary import summarise

RUN = {
    "ok": True, "error": None, "mode": "loopback", "clock": "simulated",
    "client_runs_on": "local", "server_runs_on": "local", "security_tier": "fully post-quantum",
    "security_level": 2, "forward_secrecy": True, "mutual": True, "stage": "first contact",
}  # fmt: skip
FAILED = RUN | {"ok": False, "error": "the link went down"}
MANIFEST = {
    "name": "mine", "description": "", "runs": 1, "seed": 1, "host": "a PC",
    "build": {"aerorig": "0"},
    "bench": {"name": "loopback", "client": {"runs_on": "local"}, "server": {"runs_on": "local"}},
}  # fmt: skip


def timed(*waits_s, size=1000, **changes):
    """An infinite wait is a failed run."""
    return [
        FAILED
        if wait_s == math.inf
        else RUN | dict.fromkeys(("link_s", "total_s", "wait_s"), wait_s) | {"total_bytes": size}
        | changes
        for wait_s in waits_s
    ]  # fmt: skip


def configuration(runs, link="vhf", best_case="", **columns):
    """VHF's budget is 16 s for 95 % and 20 s for 99 %. HF's is 260 s and 310 s."""
    head = {
        "label": "", "set_link": link, "link": link, "equipment": "deployed",
        "conditions": "operational", "overrides": "", "snr_db": None, "gives_up": "",
        "implementation_loss_db": None, "security_name_waived": False, "published_by": "",
    }  # fmt: skip
    return head | summarise(runs, budget_for(link, {}), best_case) | columns
