"""The blocks as another flowgraph, a radio or GNU Radio Companion uses them."""

import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr

from aeromodem import _native
from aeromodem.blocks import Receiver, Transmitter
from aeromodem.bursts import Arrival, Burst, Frame
from aeromodem.channel import make_scene
from aeromodem.fading import PRESETS
from aeromodem.loopback import Loopback
from aeromodem.waveforms import waveform
from tests.modem.vdl2_signals import EXAMPLE, VDL2

GRC = Path(__file__).parents[2] / "flowgraphs" / "grc"
RATE_HZ = 250_000

# The example repeats its burst for ever. This sends it once. No samples flow between bursts, so a
# burst of zeros, which is no frame, follows to push it through the receiver.
ONE_BURST = """
import pmt
import vdl2_loopback as example

class OneBurst(example.vdl2_loopback):
    def start(self):
        self.msg_disconnect((self.strobe, "strobe"), (self.transmitter, "bursts"))
        super().start()
        for pdu in (self.strobe.msg(), pmt.cons(pmt.make_dict(), pmt.make_u8vector(1000, 0))):
            self.transmitter.modulator._post(pmt.intern("bursts"), pdu)

example.main(OneBurst)
"""


def pdu(data, **metadata):
    return pmt.cons(pmt.to_pmt(metadata), pmt.init_u8vector(len(data), list(data)))


def uhd_time(seconds, fraction):
    return pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(fraction))


def stored_frames(sink):
    """With those that the receiver gave as it stopped, which wait in the sink's queue."""
    messages = [sink.get_message(n) for n in range(sink.num_messages())]
    while sink.nmsgs(pmt.intern("store")):
        messages.append(sink.delete_head_nowait(pmt.intern("store")))
    return [
        Frame(bytes(pmt.u8vector_elements(pmt.cdr(each))), **pmt.to_python(pmt.car(each)))
        for each in messages
        if not pmt.is_eof_object(each)
    ]


def transmit(pdus, count):
    transmitter, sink = Transmitter("vdl2", RATE_HZ), blocks.vector_sink_c()
    flowgraph = gr.top_block()
    flowgraph.connect(transmitter, blocks.head(gr.sizeof_gr_complex, count), sink)
    for each in pdus:
        transmitter.modulator._post(pmt.intern("bursts"), each)
    flowgraph.start()
    deadline = time.monotonic() + 30
    while len(sink.data()) < count and time.monotonic() < deadline:
        time.sleep(0.01)
    flowgraph.stop()
    flowgraph.wait()
    tags = [(tag.offset, str(tag.key), pmt.to_python(tag.value)) for tag in sink.tags()]
    return np.array(sink.data()), tags


def test_each_pdu_becomes_a_whole_tagged_burst_and_bad_ones_are_dropped():
    one = VDL2.samples(Burst((EXAMPLE,)), RATE_HZ)
    two = VDL2.samples(Burst((EXAMPLE, EXAMPLE)), RATE_HZ)
    timed = pdu(EXAMPLE * 2, frame_lengths=[15, 15])
    timed = pmt.cons(
        pmt.dict_add(pmt.car(timed), pmt.intern("tx_time"), uhd_time(7, 0.25)), pmt.cdr(timed)
    )
    bad = [pmt.intern("no PDU"), pdu(b"short"), pdu(EXAMPLE, frame_lengths=[99])]
    samples, tags = transmit([pdu(EXAMPLE), *bad, timed], len(one) + len(two))
    np.testing.assert_allclose(samples, 0.5 * np.r_[one, two], atol=1e-5)
    assert tags == [
        (0, "packet_len", len(one)),
        (len(one), "packet_len", len(two)),
        (len(one), "tx_time", (7, 0.25)),
    ]


def test_the_receivers_times_follow_a_radios_tags_across_lost_samples():
    piece = np.pad(VDL2.samples(Burst((EXAMPLE,)), RATE_HZ), 5_000)
    tags = [
        gr.tag_utils.python_to_tag((offset, pmt.intern("rx_time"), stamp, pmt.PMT_F))
        for offset, stamp in [(0, uhd_time(100, 0.5)), (len(piece), uhd_time(200, 0))]
    ]
    receiver, sink = Receiver("vdl2", RATE_HZ), blocks.message_debug()
    flowgraph = gr.top_block()
    flowgraph.connect(blocks.vector_source_c(np.tile(piece, 2).tolist(), tags=tags), receiver)
    flowgraph.msg_connect(receiver, "frames", sink, "store")
    flowgraph.run()
    frames = stored_frames(sink)
    start_s = 5_000 / RATE_HZ + VDL2.modem.pulse_tail_s
    assert [frame.data for frame in frames] == [EXAMPLE, EXAMPLE]
    assert [frame.time_s - start_s for frame in frames] == pytest.approx([100.5, 200], abs=2e-5)


@pytest.mark.parametrize(
    ("name", "octets", "snr_db", "fading"),
    [("vdl2", 900, 15.5, None), ("hfdl", 400, 14, PRESETS["ccir-poor"])],
)
def test_the_loopback_gives_what_gnu_radio_s_scheduler_does(name, octets, snr_db, fading):
    chosen, draw = waveform(name), random.Random(1)
    arrivals = [
        Arrival(chosen.random_burst(draw, octets, None, None), start_s, 0, 40, 20)
        for start_s in (2, 5)
    ]
    transmitter = _native.TransmitterBlock(chosen.modem, chosen.sample_rate_hz, 1.0)
    channel, receiver = _native.ChannelBlock(chosen.modem), _native.ReceiverBlock(chosen.modem)
    flowgraph, sink = gr.top_block(), blocks.message_debug()
    flowgraph.connect(transmitter, channel, receiver)
    flowgraph.msg_connect(receiver, "frames", sink, "store")
    origin_s = channel.expect(make_scene(chosen, arrivals, 5, snr_db, fading, ()))
    for arrival in arrivals:
        transmitter.send(arrival.burst)
    flowgraph.start()
    deadline = time.monotonic() + 30
    while sink.num_messages() < 3 and time.monotonic() < deadline:  # two frames and the end
        time.sleep(0.01)
    flowgraph.stop()
    flowgraph.wait()

    expected = [replace(each, time_s=origin_s + each.time_s) for each in stored_frames(sink)]
    assert [frame.data for frame in expected] == [each.burst.frames[0] for each in arrivals]
    with Loopback(chosen) as loopback:
        assert loopback.carry(arrivals, seed=5, snr_db=snr_db, fading=fading) == expected


def test_the_companion_example_compiles_and_prints_its_frame(tmp_path):
    environment = os.environ | {"GRC_BLOCKS_PATH": str(GRC), "HOME": str(tmp_path)}
    compiler = [sys.executable, "/usr/bin/grcc", "-o", tmp_path, GRC / "vdl2_loopback.grc"]
    subprocess.run(compiler, env=environment, check=True, capture_output=True, timeout=120)
    program = ["timeout", "30", "stdbuf", "-oL", sys.executable, "-c", ONE_BURST]
    with subprocess.Popen(program, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as example:
        heard = any(EXAMPLE.hex(" ") in line for line in example.stdout)
        example.terminate()
    assert heard
