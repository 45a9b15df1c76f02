"""Upper bounds on the time that set-up and delivery take on a channel without noise.

A flight is a series of rounds: access, a burst, access, its acknowledgement. Their lengths are
independent, so the Chernoff bound gives a percentile of the sum from each round's log moment
generating function (log MGF). For few rounds that is simply the worst case.
"""

from collections import Counter
from functools import lru_cache
from itertools import compress
from math import ceil, expm1, log

from aerorig.links.vdl2 import xid
from aerorig.links.vdl2.airtime import longest_burst_s
from aerorig.links.vdl2.csma import mean_failures
from aerorig.links.vdl2.curves import Curve, geometric_grid, log_geometric_sum, log_sum_exp
from aerorig.links.vdl2.frames import OVERHEAD_OCTETS
from aerorig.links.vdl2.parameters import LARGEST_WINDOW, Vdl2Parameters
from aerorig.links.vdl2.traffic import LONGEST_BURST_S, contending_as_others

RISK_ALONE = 1e-12
"""The chance of exceeding a bound when only one station seeks the channel at a time."""
RISK_CONTENDED = 1e-4
"""The same when bursts can collide. Every tenfold reduction costs about one more T1."""

_CONTROL_OCTETS = OVERHEAD_OCTETS + len(xid.link_request(0, 0).info)
_ACK_OCTETS = OVERHEAD_OCTETS + LARGEST_WINDOW - 1


@lru_cache
def delivery_bound_s(
    parameters: Vdl2Parameters, packet_sizes: tuple[int, ...], lead_s: float
) -> float:
    bursts_s = _bursts_s(parameters, packet_sizes)
    if not bursts_s:
        return 0.0
    model = _model(parameters, lead_s)
    # The flight may find a control burst of its sender's just committed.
    total = model.backlog + model.work(longest_burst_s([_CONTROL_OCTETS]) + model.dead_s)
    if parameters.connectionless:
        for length_s, count in Counter(bursts_s).items():
            total += count * model.burst(length_s)
        return model.percentile_s(total, RISK_CONTENDED if parameters.load else RISK_ALONE)
    collision = _collision_chance(parameters, lead_s)
    answer = model.burst(longest_burst_s([_ACK_OCTETS])) + model.wait(parameters.ack_delay_s)
    for length_s, count in Counter(bursts_s).items():
        total += count * model.with_resends(model.burst(length_s) + answer, collision)
    # The last burst is delivered before it is acknowledged.
    return model.percentile_s(total - answer, RISK_CONTENDED if collision else RISK_ALONE)


@lru_cache
def setup_bound_s(parameters: Vdl2Parameters, lead_s: float) -> float:
    """Allow for every request's access and T3. The aircraft gives up at this time regardless."""
    model = _model(parameters, lead_s)
    request = model.burst(longest_burst_s([OVERHEAD_OCTETS, _CONTROL_OCTETS]))
    total = model.backlog + parameters.transmissions * request
    for resends in range(parameters.transmissions):
        total += model.wait(parameters.t3_s(resends, draw=1.0) + lead_s)
    return model.percentile_s(total, RISK_ALONE)


def _bursts_s(parameters: Vdl2Parameters, packet_sizes: tuple[int, ...]) -> list[float]:
    frame_sizes = []
    overhead = parameters.frame_octets - parameters.segment_octets
    for size in packet_sizes:
        whole, rest = divmod(size, parameters.segment_octets)
        frame_sizes += [parameters.frame_octets] * whole + [rest + overhead] * (rest > 0)
    window = LARGEST_WINDOW if parameters.connectionless else parameters.window
    step = min(window, parameters.frames_per_burst)
    # The first burst also answers the peer's last.
    return [
        longest_burst_s(frame_sizes[at : at + step] + [_CONTROL_OCTETS] * (at == 0))
        for at in range(0, len(frame_sizes), step)
    ]


def _collision_chance(parameters: Vdl2Parameters, lead_s: float) -> float:
    """Give the chance that a round is hit, supposing that every rival is always trying."""
    rivals = [contending_as_others(parameters)] * 2 if parameters.load else []
    if parameters.frames_per_burst < parameters.window:
        rivals.append(parameters)  # an acknowledgement at T2 meets the window's next burst
    unheard_s = lead_s + parameters.changeover_s
    tries = max(1, ceil(2 * unheard_s / parameters.tm1_s))
    spared = 1.0
    for rival in rivals:
        spared *= (1 - 1 / (1 + mean_failures(rival))) ** tries
    return 1 - spared


class _Model:
    """Log MGFs of elapsed time, each sampled on one grid of arguments.

    Other traffic that arrives while the link works must be sent too, as in the busy period of an
    M/D/1 queue. That makes the log MGF of a second of work `_per_work_s`, where that of a second
    on a timer is the argument itself, `_per_wait_s`.
    """

    def __init__(self, parameters: Vdl2Parameters, lead_s: float) -> None:
        self._parameters = parameters
        self._lead_s = lead_s
        self.dead_s = lead_s + parameters.changeover_s
        per_work_s = geometric_grid(1e-9, 1e4, 131)
        per_wait_s = per_work_s
        if parameters.load:
            frame_s = longest_burst_s([parameters.other_frame_octets])
            per_work_s = geometric_grid(1e-9, 20 / frame_s, 131) * (1 - parameters.load)
            arrivals = Curve(map(expm1, per_work_s * frame_s)) * (parameters.load / frame_s)
            per_wait_s = per_work_s - arrivals
        usable = [each > 0 for each in per_wait_s]
        self._per_work_s = Curve(compress(per_work_s, usable))
        self._per_wait_s = Curve(compress(per_wait_s, usable))
        self._access = self._tries() + self.work(self.dead_s)
        # An allowance, not a derivation, for what other traffic has waiting at the start.
        self.backlog = self.work(2 * parameters.load * LONGEST_BURST_S)

    def work(self, length_s: float) -> Curve:
        return self._per_work_s * length_s

    def wait(self, length_s: float) -> Curve:
        return self._per_wait_s * length_s

    def burst(self, length_s: float) -> Curve:
        return self._access + self.work(length_s)

    def with_resends(self, attempt: Curve, collision: float) -> Curve:
        """Repeat an attempt after the longest T1 for as long as it collides, up to N2 times."""
        if not collision:
            return attempt
        outcomes, so_far = [], attempt
        for resends in range(self._parameters.transmissions - 1):
            if collision < 1:
                outcomes.append(so_far + log(1 - collision))
            t1_s = self._parameters.t1_s(resends, draw=1.0) + self._lead_s
            so_far = so_far + log(collision) + self.wait(t1_s) + attempt
        return Curve(map(log_sum_exp, *outcomes, so_far))

    def percentile_s(self, total: Curve, risk: float) -> float:
        return min((total + log(1 / risk)) / self._per_wait_s)

    def _tries(self) -> Curve:
        """The time that failed tries take: geometric, and cut off at M1."""
        persistence, most = self._parameters.persistence, self._parameters.access_tries
        if persistence == 1:
            return self.work(0.0)
        failure = self.work(self._parameters.tm1_s) + log(1 - persistence)
        return Curve(
            log_sum_exp(log(persistence) + log_geometric_sum(each, most), most * each)
            for each in failure
        )


_model = lru_cache(_Model)
