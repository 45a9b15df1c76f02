"""Runs the HF link on the harness, and reads its bursts as a listener on the channel would."""

import random

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.hfdl.mpdu import decode_downlink, decode_uplink
from aerorig.links.hfdl.spdu import decode_squitter
from aerorig.links.station import Delivered
from tests.links.harness import Harness

FRAME_S = 32
SLOT_S = 32 / 13
RATES = [300, 600, 1200, 1800]
PEER = {AIRCRAFT: GROUND, GROUND: AIRCRAFT}


def duration_s(transmit):
    return {1: 4219, 2: 8539}[transmit.slots] / 1800


def start(layer=None, **options):
    return Harness(layer or HfdlLayer(), duration_s, **options)


def logged_on(layer=None, **options):
    layer = layer or HfdlLayer()
    link = start(layer, **options)
    assert link.run_until(link.is_up, layer.setup_bound_s(options.get("lead_s", 0)))
    return link


def wait(link, seconds):
    link.run_until(lambda: False, seconds)


def is_idle(link):
    return all(station.idle for station in link.stations.values())


def packets_of(sizes, seed=0):
    rng = random.Random(seed)
    return [rng.randbytes(size) for size in sizes]


def carry(link, sender, sizes, within_s=1e6):
    """Send a flight, check that it arrives whole, and give the time it took."""
    packets, began_s = packets_of(sizes), link.now_s
    outputs, arrived = link.outputs[PEER[sender]], []
    read = len(outputs)

    def done():
        nonlocal read
        arrived.extend(out.packet for _, out in outputs[read:] if isinstance(out, Delivered))
        read = len(outputs)
        return len(arrived) >= len(packets)

    link.send(sender, *packets)
    link.run_until(done, within_s)
    assert arrived == packets
    return link.now_s - began_s


def pdu_of(burst):
    (pdu,) = burst.transmit.frames
    return decode_squitter(pdu) or decode_uplink(pdu) or decode_downlink(pdu)


def lpdus_of(burst):
    mpdu = pdu_of(burst)
    return mpdu.lpdus if burst.sender == AIRCRAFT else mpdu.entries[0].lpdus


def is_squitter(burst):
    return not burst.transmit.frames[0][0] & 1


def mpdus(link, sender):
    return [burst for burst in link.bursts if burst.sender == sender and not is_squitter(burst)]


def squitters(link):
    return [burst for burst in link.bursts if is_squitter(burst)]


def resent(link):
    return sum(burst.transmit.resent_frames for burst in link.bursts)


def slot_of(link, burst):
    """Count slots from the first squitter."""
    return round((burst.transmit.start_s - link.bursts[0].transmit.start_s) / SLOT_S)


def assignments(link, bursts):
    """Give each slot's assignment in these squitters: slots 3-12, then 1-2 of the next frame."""
    return {
        slot_of(link, burst) + offset: owner
        for burst in bursts
        for offset, owner in zip([*range(3, 13), 14, 15], pdu_of(burst).assignments, strict=True)
    }


def damaged(burst, indices):
    """Give the burst's frames with these LPDUs spoilt and the header whole."""
    lpdus = lpdus_of(burst)
    pdu = bytearray(burst.transmit.frames[0])
    end = len(pdu)
    for index in reversed(range(len(lpdus))):
        if index in indices:
            pdu[end - 1] ^= 0xFF
        end -= len(lpdus[index].encode())
    return (bytes(pdu),)
