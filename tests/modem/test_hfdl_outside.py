"""The HFDL modem against a real ground station and a public decoder."""

import json

import pytest

from aeromodem.bursts import Burst
from aeromodem.decode import decode_file
from aeromodem.encode import encode_file
from tests.modem.dumphfdl import dumphfdl, dumphfdl_file, needs_dumphfdl
from tests.modem.hfdl_signals import HFDL, MODES, VECTORS, full_burst, vector_burst


def test_decodes_the_squitter_of_a_real_ground_station(recordings):
    name = "HFDL_test_12k_cf13270_df13270.wav"
    frames = list(decode_file(HFDL, recordings / name))
    expected = json.loads((recordings / "frames.json").read_text())[name]
    assert [frame.data.hex() for frame in frames] == expected
    assert (frames[0].bit_rate, frames[0].slots) == (300, 1)


@needs_dumphfdl
def test_dumphfdl_decodes_our_bursts_in_every_mode():
    bursts = [full_burst(1, *mode) for mode in MODES] + [vector_burst(each) for each in VECTORS]
    for verdict, burst in zip(dumphfdl(bursts), bursts, strict=True):
        assert verdict is not None
        assert verdict.lpdus
        assert burst.frames[0].endswith(b"".join(verdict.lpdus))


@needs_dumphfdl
@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: f"mode{vector['mode']}")
def test_dumphfdl_decodes_an_encoded_file(tmp_path, vector):
    encode_file(HFDL, vector_burst(vector), tmp_path / "burst.cs16")
    [verdict] = dumphfdl_file(tmp_path / "burst.cs16")
    assert verdict.confirms(vector_burst(vector))


@needs_dumphfdl
def test_the_judge_notices_a_damaged_lpdu():
    sound = full_burst(2, 1800)
    damaged = bytearray(sound.frames[0])
    damaged[300] ^= 1
    [verdict] = dumphfdl([Burst((bytes(damaged),), 1800, 1)])
    assert not verdict.confirms(sound)
    assert len(verdict.lpdus) == 1
