"""The longest that a flight can take on a channel that loses nothing.

It follows the ground's scheduler through the worst case: the flight just misses a squitter, other
traffic falls as badly as it can, and an adaptive rate starts from the bottom. Places in a round are
counted from 0 to 11.
"""

from aerorig.core.ids import GROUND
from aerorig.links.hfdl.capacity import Capacity
from aerorig.links.hfdl.load import frames_between_openings, leanest_rounds
from aerorig.links.hfdl.mpdu import DOWNLINK_OVERHEAD, UPLINK_OVERHEAD
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.planner import usable_slots
from aerorig.links.hfdl.slots import FRAME_S, GUARD_S, ROUND, SLOT_S
from aerorig.links.hfdl.stream import LENGTH_OCTETS
from aerorig.links.hfdl.userdata import BARE_STATUS_OCTETS
from aerorig.links.station import DtlsFlight

_LAST_PLACE = len(ROUND) - 1
# A round's bursts have been reported on by the end of the next.
_ROUNDS_PER_RATE = 2


def delivery_bound_s(parameters: HfdlParameters, flight: DtlsFlight, lead_s: float) -> float:
    octets = sum(LENGTH_OCTETS + size for size in flight.packet_sizes)
    if not octets:
        return 0.0
    ahead_s = lead_s + parameters.prepare_s
    # The frame allows for a round trip of its guard time.
    arrival_s = GUARD_S + parameters.decode_s
    if flight.sender == GROUND:
        return ahead_s + FRAME_S + _transfer_s(parameters, octets, is_uplink=True) + arrival_s
    return ahead_s + _downlink_s(parameters, octets, ahead_s + arrival_s) + arrival_s


def _downlink_s(parameters: HfdlParameters, octets: int, turnaround_s: float) -> float:
    """The aircraft sends one slot's worth with its request, and the rest in the slots it gets."""
    squitter_s = frames_between_openings(parameters.load) * FRAME_S - ROUND[0] * SLOT_S
    request_s = _end_s(_latest_request_place(parameters))
    first_burst = Capacity(parameters.rates[0], DOWNLINK_OVERHEAD).of_burst(1) - BARE_STATUS_OCTETS
    if octets <= first_burst:
        return squitter_s + request_s
    frames = 1 if request_s + turnaround_s <= FRAME_S else 2
    rest_s = _transfer_s(parameters, octets - first_burst, is_uplink=False)
    return squitter_s + frames * FRAME_S + rest_s


def _latest_request_place(parameters: HfdlParameters) -> int:
    # A rate that has just risen can leave a round full of uplink slots that aren't needed.
    if parameters.load or len(parameters.rates) > 1:
        return _LAST_PLACE
    return min(parameters.standing_uplink_slots + parameters.random_access_window - 1, _LAST_PLACE)


def _transfer_s(parameters: HfdlParameters, octets: int, is_uplink: bool) -> float:
    """Give the time from the first squitter that knows of these octets until the last is sent."""
    rates = parameters.rates
    # Every round has a status: in a slot of its own, or among the aircraft's data.
    status_slots, status_octets = (1, 0) if is_uplink else (0, BARE_STATUS_OCTETS)
    rounds = enumerate(leanest_rounds(parameters.load))
    while True:
        count, (frame, free) = next(rounds)
        rate = rates[min(count // _ROUNDS_PER_RATE, len(rates) - 1)]
        capacity = Capacity(rate, UPLINK_OVERHEAD if is_uplink else DOWNLINK_OVERHEAD)
        slots = usable_slots(parameters, free) - status_slots
        octets += status_octets
        if octets <= capacity.of_count(slots):
            place = _LAST_PLACE if parameters.load else capacity.slots_for(octets) - 1
            return frame * FRAME_S + _end_s(place)
        octets -= capacity.of_count(slots)


def _end_s(place: int) -> float:
    """Give the time from a squitter's start to the end of a slot of its round."""
    return (ROUND[place] + 1) * SLOT_S
