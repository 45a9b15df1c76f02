"""`aerorig handshake`"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from aerorig.analysis.result import HandshakeResult
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.radios import print_notices
from aerorig.bench.recovery import Recovery
from aerorig.cli import common
from aerorig.cli.handshake_view import show_line, show_run, show_spread
from aerorig.cli.link_options import ChooseLink, with_link_options
from aerorig.core.errors import BenchError
from aerorig.core.seeds import checked_seed
from aerorig.core.settings import assignments
from aerorig.events import Faulted
from aerorig.events.log import EventLog
from aerorig.evidence.folder import Recording, output_folder
from aerorig.protocols.dtls.configuration import (
    DEFAULT_TIMEOUT_S,
    MOST_RUNS,
    Configuration,
    datagram_numbers,
)
from aerorig.protocols.dtls.profile import load_profile
from aerorig.scenarios.handshake import Handshake

Text = str | None


@with_link_options
def handshake(
    link: ChooseLink,
    protocol: Annotated[
        Text, Option(metavar="dtls|tls", help="TLS runs over TCP, in real time [default: dtls].")
    ] = None,
    dtls: Annotated[Text, Option(metavar="1.2|1.3", help="DTLS version [default: 1.3].")] = None,
    tls: Annotated[
        Text, Option(metavar="1.2|1.3", help="TLS version, which implies --protocol tls.")
    ] = None,
    kex: Annotated[Text, Option(help="Key exchange [default: X25519MLKEM768].")] = None,
    cert: Annotated[Text, Option(help="Certificate algorithm [default: ECDSA-P384].")] = None,
    cipher_suite: Annotated[
        Text, Option(help="The cipher suite, by IANA's name [default: AES-256-GCM].")
    ] = None,
    mutual: Annotated[bool | None, Option(help="Authenticate the client too.")] = None,
    mtu: Annotated[int | None, Option(help="Largest UDP payload [default: 1200].")] = None,
    client_mtu: Annotated[int | None, Option(help="The client's MTU alone.")] = None,
    server_mtu: Annotated[int | None, Option(help="The server's MTU alone.")] = None,
    ip_mtu: Annotated[
        int | None, Option(help="TLS: largest IP packet [default: that of DTLS, --mtu + 48].")
    ] = None,
    initial_window: Annotated[
        int | None, Option(metavar="SEGMENTS", help="TLS: TCP's initial window [default: 10].")
    ] = None,
    congestion_control: Annotated[
        Text, Option(metavar="NAME", help="TLS: TCP's congestion control [default: cubic].")
    ] = None,
    timer: Annotated[
        Text, Option(metavar="link|stock|SECONDS", help="Retransmission timer [default: link].")
    ] = None,
    profile: Annotated[
        Text, Option(metavar="NAME|FILE", help="DTLS or TLS settings, which the options override.")
    ] = None,
    dtls_option: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Any key of a profile. Repeatable.")
    ] = None,
    drop: Annotated[
        str, Option(metavar="N,N…", help="Handshake datagrams to lose, counted from 1.")
    ] = "",
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="Link time after which a handshake has failed.")
    ] = DEFAULT_TIMEOUT_S,
    cpu_on_clock: Annotated[
        bool, Option("--cpu-on-clock", help="Let measured CPU time pass on the simulated clock.")
    ] = False,
    runs: Annotated[
        int, Option(min=1, max=MOST_RUNS, help="Run N times, from seeds that count up.")
    ] = 1,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the event log and the capture here.")
    ] = None,
    bench: common.BenchOption = None,
    require_hardware: common.RequireHardwareOption = False,
    clock: common.ClockOption = None,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run one configuration and show its flights on a timeline."""
    bench_file = load_bench(bench, clock)
    in_dtls = {"dtls": dtls, "kex": kex, "cert": cert, "mutual": mutual, "timer": timer, "mtu": mtu}
    in_dtls |= {
        "protocol": protocol and protocol.lower(),
        "tls": tls,
        "cipher_suite": cipher_suite,
        "ip_mtu": ip_mtu,
        "initial_window": initial_window,
        "congestion_control": congestion_control,
        "client_mtu": client_mtu,
        "server_mtu": server_mtu,
        **assignments(dtls_option or ()),
    }
    chosen = Configuration(
        link(bench_file),
        load_profile(profile).amended(in_dtls),
        checked_seed(seed),
        datagram_numbers(drop),
        timeout,
        cpu_on_clock,
    )
    results: list[HandshakeResult] = []
    with Bench(bench_file, require_hardware=require_hardware) as rig:
        first_link = (chosen.profile.first_contact_link or chosen.link.name).lower()
        links = dict.fromkeys((first_link, chosen.link.name))
        notices = [notice for name in links for notice in rig.radios.announce(name)]
        if out:  # What is refused should leave no folder behind.
            Handshake(rig, EventLog(), chosen)
        with Recording(out and output_folder(out)) as recording:
            if recording.folder:
                rig.targets.keep_logs_in(recording.folder)
            recovery = Recovery(rig, partial(_report_fault, recording.log))
            for run_seed in common.with_progress(
                range(chosen.seed, chosen.seed + runs), "Handshakes"
            ):
                with recovery.attempt():
                    scenario = Handshake(rig, recording.log, replace(chosen, seed=run_seed))
                    if not results:
                        print_notices(notices)
                    result = scenario.measure()
                    results.append(result)
                    if as_json:
                        common.print_json(result.model_dump(mode="json"))
                    elif runs == 1:
                        show_run(result, scenario.record.events, scenario.session.dtls.earlier)
                    else:
                        show_line(result, first=len(results) == 1)
    if runs > 1 and not as_json:
        show_spread(results, runs)
    if recovery.faults:
        raise typer.Exit(BenchError.exit_code)
    raise typer.Exit(int(not all(each.ok for each in results)))


def _report_fault(log: EventLog, fault: BenchError) -> None:
    log.write(Faulted(source="A handshake", message=str(fault), verdict="bench error", test=None))
    common.report_fault(fault)
