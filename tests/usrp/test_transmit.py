"""What the transmit chain hands to a USRP sink. No device is opened."""

import time

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr

from aeromodem.bursts import Arrival
from aeromodem.fading import PRESETS
from aeromodem.usrp.transmit import PADDING_S, RMS, Transmission, TransmitChain
from aeromodem.waveforms import waveform
from tests.usrp.radios import burst

OFFSET_S = 1234.5


def hand_over(name, rate_hz, transmissions):
    """Gives each burst's `tx_time` and samples, cut out by its length tag."""
    flowgraph, sink = gr.top_block(), blocks.vector_sink_c()
    chain = TransmitChain(flowgraph, waveform(name), sink, rate_hz)
    flowgraph.start()
    for each in transmissions:
        chain.send(each, OFFSET_S)

    def tags(key):
        return [tag for tag in sink.tags() if pmt.to_python(tag.key) == key]

    def complete():
        lengths = [pmt.to_long(tag.value) for tag in tags("packet_len")]
        return len(lengths) == len(transmissions) and sink.nitems_read(0) >= sum(lengths)

    deadline_s = time.monotonic() + 60
    while not complete() and time.monotonic() < deadline_s:
        time.sleep(0.01)
    flowgraph.stop()
    flowgraph.wait()
    samples, bursts, end = np.array(sink.data()), [], 0
    for length, when in zip(tags("packet_len"), tags("tx_time"), strict=True):
        assert length.offset == when.offset == end
        end += pmt.to_long(length.value)
        bursts.append((sum(pmt.to_python(when.value)), samples[length.offset : end]))
    assert (len(bursts), end) == (len(transmissions), len(samples))
    return bursts


@pytest.mark.parametrize("rate_hz", [250_000, 100e6 / 512])
@pytest.mark.parametrize("name", ["vdl2", "hfdl"])
def test_the_tags_match_the_samples_filter_tail_included(name, rate_hz):
    """A resampler can move the end of a burst, as gr-satnogs found."""
    chosen = waveform(name)
    tail_s = chosen.modem.pulse_tail_s
    # On a sample, so that the modulator's own samples at this rate can be laid beside them.
    firsts_s = [round((OFFSET_S + start_s) * rate_hz) / rate_hz for start_s in (1, 7)]
    sent = [burst(name, 30), burst(name, 61)]
    arrivals = [
        Arrival(*each) for each in zip(sent, np.add(firsts_s, tail_s - OFFSET_S), strict=True)
    ]

    handed = hand_over(name, rate_hz, [Transmission(each) for each in arrivals])

    for (tx_time_s, samples), first_s, each in zip(handed, firsts_s, sent, strict=True):
        before = (first_s - tx_time_s) * rate_hz
        assert before == pytest.approx(round(before), abs=1e-3)
        whole = chosen.samples(each, rate_hz)
        whole = whole * np.exp(2j * np.pi * chosen.centre_hz / rate_hz * np.arange(len(whole)))
        signal = samples[round(before) :][: len(whole)]
        gain = np.vdot(whole, signal) / np.vdot(whole, whole)
        assert abs(gain) == pytest.approx(RMS, rel=0.01)
        assert np.abs(signal / gain - whole).max() < 0.02
        padding = int(PADDING_S * rate_hz)
        assert not samples[:padding].any()
        assert not samples[-padding:].any()
        assert len(samples) <= len(whole) + 2 * padding + 4


@pytest.mark.parametrize("snr_db", [-10, 30])
def test_noise_and_fading_stay_below_full_scale(snr_db):
    arrivals = [Arrival(burst("hfdl"), 1.0, fading_seed=3)]
    sent = [Transmission(each, 1, snr_db, PRESETS["ccir-flutter"]) for each in arrivals]
    [(_, samples)] = hand_over("hfdl", 48_000, sent)
    assert np.sqrt(np.mean(np.abs(samples) ** 2)) == pytest.approx(RMS, rel=0.2)
    assert np.abs(samples).max() < 1


@pytest.mark.parametrize(
    ("name", "octets", "band_hz"), [("vdl2", 4000, 10_500), ("hfdl", 40, 3000)]
)
def test_the_samples_have_the_snr_that_was_asked_for(name, octets, band_hz):
    rate_hz, arrival = 48_000, Arrival(burst(name, octets), 1.0)
    sent = [Transmission(arrival), Transmission(arrival, snr_db=6)]
    (_, clean), (_, noisy) = hand_over(name, rate_hz, sent)
    signal = clean * np.vdot(clean, noisy) / np.vdot(clean, clean)
    density = np.abs(np.fft.fft(noisy - signal)) ** 2 / len(noisy) / rate_hz
    from_centre_hz = np.fft.fftfreq(len(noisy), 1 / rate_hz) - waveform(name).centre_hz
    noise_power = density[np.abs(from_centre_hz) < band_hz / 2].mean() * band_hz
    assert 10 * np.log10(np.mean(np.abs(signal) ** 2) / noise_power) == pytest.approx(6, abs=0.2)
