"""Checks each part of a bench in turn, and goes on after one that fails."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Literal

from aeromodem.bursts import Arrival
from aerorig.air.usrp import as_bench_fault
from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import RadioLink
from aerorig.bench.radio_settings import ENDS, RadioTable
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.evidence.target_words import Target, hash_words, machine_words
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.primitives import lacking
from aerorig.targets.qualify import qualify

Status = Literal["ok", "note", "failed"]
Outcome = tuple[Status, str]


@dataclass(frozen=True)
class PartChecked:
    part: str
    status: Status
    detail: str
    """What was found and, if that is wrong, how to mend it."""


def check_bench(bench: Bench, starting: Callable[[str], None]) -> Iterator[PartChecked]:
    """`starting` is told of each part before its check, which can take seconds."""
    checks: dict[str, Callable[[], Outcome]] = {
        side: partial(_check_target, bench, side) for side in SIDES
    }
    for link in (bench.file.link.vhf, bench.file.link.hf):
        name = link.name
        checks[f"{name} modem"] = partial(_check_modem, link)
        checks[f"{name} radios"] = partial(_check_radios, bench, link)
        if table := bench.file.radio.by_link.get(name):
            checks[f"{name} calibration"] = partial(_check_calibration, table)
    for part, check in checks.items():
        starting(part)
        try:
            yield PartChecked(part, *check())
        except (BenchError, UsageError) as fault:
            yield PartChecked(part, "failed", str(fault))


def _check_target(bench: Bench, side: Side) -> Outcome:
    target = bench.describe_target(side)
    if side in bench.file.kits:
        return _check_kit(bench, side, target)
    if stack := bench.file.own_stacks.get(side):
        if stack.command and not (target["sha256"] or target.get("digest_read_back")):
            return "failed", f"{target['program']} is not found; give its path in the bench file"
        lines = [f"your own stack, {target['program']}; only a handshake tries it"]
    else:
        lines = [
            f"{target['program']} {target['agent']} answers, with OpenSSL {target['openssl']} "
            f"({target['runs_on']})"
        ]
    if "transport" not in target:
        return "ok", lines[0]
    lines += [machine_words(target), hash_words(target), *_check_board(bench, side)]
    cautions = list(_board_cautions(target))
    return "note" if cautions else "ok", "\n".join([*lines, *cautions])


def _check_kit(bench: Bench, side: Side, target: Target) -> Outcome:
    declared = bench.kit(side).declared
    bench.file.target(side).as_declared(side, declared, bench.certificate_agent.catalogue)
    lines = [
        f"{declared.stack} on {declared.processor} answers through the kit ({target['runs_on']})",
        f"{target['program']}: {hash_words(target)}",
        f"it has {', '.join(target['algorithms'])}",
        f"it declares {', '.join(target['declares']).replace('AERORIG_', '')}",
        f"it takes certificates and datagrams of up to {declared.room_bytes:,} bytes",
    ]
    cautions = list(_board_cautions(target))
    if not declared.cycles_per_s:
        cautions.append("its port counts no cycles, so its CPU time and total_s are unknown")
    if not target["sha256"]:
        cautions.append("its port has no `image`, so the evidence can't say which firmware ran")
    return "note" if cautions else "ok", "\n".join([*lines, *cautions])


def _check_board(bench: Bench, side: Side) -> Iterator[str]:
    if side not in bench.file.own_stacks:
        agent, defaults = bench.target(side), Profile()
        qualify(agent, (defaults.kex, defaults.cert))
        yield f"{defaults.kex} and {defaults.cert} give their known answers"
        if absent := [each.name for each in lacking(agent, hybrids=False)]:
            yield f"it lacks {', '.join(absent)} and their hybrids, so tests of them are skipped"
    if bench.file.real_time or bench.file.radio.by_link:
        yield f"live runs will use its address {bench.host(side).address}"


def _board_cautions(target: Target) -> Iterator[str]:
    if reason := target.get("not_a_board_because"):
        yield f"results will say {target['runs_on']}, not board: {reason}"
    if target["runs_on"] == "emulated":
        yield "its CPU times are emulated, and say nothing of a board's"
    if caution := target.get("caution"):
        yield caution
    if target.get("governor") not in (None, "performance"):
        yield "its clock rate varies: for steady times, choose the performance governor"
    if target.get("hash_read_back") == "md5":
        yield "it has no sha256sum, so its hash is read back as MD5"


def _check_modem(link: RadioLink) -> Outcome:
    with as_bench_fault():
        from aeromodem.loopback import Loopback
        from aeromodem.waveforms import waveform

    chosen = waveform(link.waveform)
    burst = chosen.random_burst(random.Random(0), None, None, None)
    with Loopback(chosen) as modem:
        frames = modem.carry([Arrival(burst, 0.0)], seed=0, snr_db=30)
    if tuple(frame.data for frame in frames) != burst.frames:
        return "failed", "a clean burst did not decode: install Aerorig again"
    return "ok", f"a burst of {link.waveform} crosses GNU Radio and decodes"


def _check_radios(bench: Bench, link: RadioLink) -> Outcome:
    mode, notice = bench.mode(link), bench.radios.notice(link.name)
    if mode == "loopback":
        return "note", str(notice)
    bench.radios.ready_pair(link)
    facts = bench.radios.describe()[link.name]
    lines = [
        f"the low-power loop test passed; the fixed delay is {facts['delay_s'] * 1e6:.0f} µs, and "
        f"a frequency error of {facts['frequency_error_ppm']:+.2f} ppm is corrected"
    ]
    for end in ENDS:
        radio, found = facts[end], facts[end]["loop_test"]
        lines.append(
            f"{end}: {radio['hardware']} {radio['serial']} at {radio['rx_rate_hz']:,.0f} S/s; "
            f"SNR {found['snr_db']:.0f} dB, headroom {found['headroom_db']:.0f} dB, "
            f"carrier {found['carrier_offset_hz']:+.0f} Hz"
        )
    lines += dict.fromkeys(filter(None, bench.radios.driver_output.splitlines()))
    return "ok", "\n".join([*lines, notice] if notice else lines)


def _check_calibration(table: RadioTable) -> Outcome:
    if missing := [end for end in ENDS if end not in table.calibrated_until]:
        return "note", f"no date for the {' or the '.join(missing)} radio: set calibrated_until"
    end, until = min(table.calibrated_until.items(), key=lambda each: each[1])
    if until < date.today():
        return "note", (
            f"the {end} radio's calibration lapsed after {until}: have it calibrated, and set "
            "calibrated_until"
        )
    return "ok", f"valid until {until}"
