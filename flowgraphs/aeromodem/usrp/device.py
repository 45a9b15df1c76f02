"""Finds a USRP, sets it up, and checks that it took what it was given."""

import time
from collections.abc import Callable
from typing import Any

from gnuradio import uhd

from aeromodem.errors import RadioError
from aeromodem.usrp import virtual
from aeromodem.usrp.settings import INTERNAL, RadioSettings, parse_arguments

LENGTH_TAG = "packet_len"
_TUNING_TOLERANCE_HZ = 5.0
_GAIN_TOLERANCE_DB = 1.0  # the coarsest step of any daughterboard
_LOCK_PATIENCE_S = 3.0
_UHD_ERRORS = (RuntimeError, LookupError, ValueError)


def find(arguments: str) -> list[dict[str, str]]:
    """The devices that answer. Unless the arguments narrow it, UHD broadcasts to find them."""
    if virtual.is_virtual(parse_arguments(arguments)):
        virtual.load()
    try:
        found = uhd.find(uhd.device_addr_t(arguments))
    except _UHD_ERRORS as error:
        raise RadioError(f"UHD can't look for {arguments!r}: {_one_line(error)}") from None
    return [parse_arguments(address.to_string()) for address in found]


def uhd_version() -> str:
    return str(uhd.get_version_string())


class Device:
    """gr-uhd's source and sink on one radio."""

    def __init__(self, name: str, settings: RadioSettings) -> None:
        self.name = name
        self.settings = settings
        if virtual.is_virtual(parse_arguments(settings.arguments)):
            virtual.load()
        try:
            stream = uhd.stream_args(cpu_format="fc32", channels=[0])
            self.source: Any = uhd.usrp_source(settings.arguments, stream)
            self.sink: Any = uhd.usrp_sink(settings.arguments, stream, LENGTH_TAG)
            self._set_up()
            self.facts = self._read_back()
        except RadioError:
            raise
        except _UHD_ERRORS as error:
            raise RadioError(f"the {name} radio won't open: {_one_line(error)}") from None
        self.rx_rate_hz: float = self.facts["rx_rate_hz"]
        self.tx_rate_hz: float = self.facts["tx_rate_hz"]

    def close(self) -> None:
        """UHD frees the radio once no flowgraph holds these blocks either."""
        self.source = self.sink = None

    def time_s(self) -> float:
        return self._time(self.source.get_time_now)

    def time_at_last_pps_s(self) -> float:
        return self._time(self.source.get_time_last_pps)

    def set_time_at_next_pps(self, time_s: float) -> None:
        self.source.set_time_next_pps(uhd.time_spec(time_s))

    def _time(self, read: Callable[[], Any]) -> float:
        try:
            return float(read().get_real_secs())
        except _UHD_ERRORS as error:
            raise RadioError(f"the {self.name} radio has gone: {_one_line(error)}") from None

    def _set_up(self) -> None:
        settings = self.settings
        self.source.set_clock_source(settings.clock_source, 0)
        self.source.set_time_source(settings.time_source, 0)
        if (
            settings.clock_source != INTERNAL
            and "ref_locked" in self.source.get_mboard_sensor_names(0)
        ):
            self._await_lock(self.source.get_mboard_sensor, "ref_locked", "10 MHz reference")
        for block in (self.source, self.sink):
            if settings.subdev:
                block.set_subdev_spec(settings.subdev, 0)
            block.set_samp_rate(settings.sample_rate_hz)
        self._tune(self.source, "rx", settings.rx_antenna, settings.rx_gain_db)
        self._tune(self.sink, "tx", settings.tx_antenna, settings.tx_gain_db)

    def _tune(self, block: Any, way: str, antenna: str | None, gain_db: float) -> None:
        """UHD replaces a frequency or a gain that it can't give, so each is read back."""
        wanted_hz = self.settings.frequency_hz
        block.set_center_freq(uhd.tune_request(wanted_hz, self.settings.lo_offset_hz), 0)
        if abs(block.get_center_freq(0) - wanted_hz) > _TUNING_TOLERANCE_HZ:
            raise RadioError(
                f"the {self.name} radio can't tune to {wanted_hz / 1e6:g} MHz: it went to "
                f"{block.get_center_freq(0) / 1e6:g} MHz; check its daughterboard and subdev"
            )
        if "lo_locked" in block.get_sensor_names(0):
            self._await_lock(block.get_sensor, "lo_locked", "LO")
        if antenna:
            if antenna not in (antennas := block.get_antennas(0)):
                raise RadioError(
                    f"the {self.name} radio has no {way}_antenna {antenna!r}; "
                    f"choose from: {', '.join(map(repr, antennas))}"
                )
            block.set_antenna(antenna, 0)
        block.set_gain(gain_db, 0)
        if abs(block.get_gain(0) - gain_db) > _GAIN_TOLERANCE_DB:
            raise RadioError(
                f"the {self.name} radio can't give {way}_gain_db = {gain_db:g}: "
                f"the nearest that it has is {block.get_gain(0):g}"
            )

    def _await_lock(self, read: Callable[[str, int], Any], sensor: str, what: str) -> None:
        deadline_s = time.monotonic() + _LOCK_PATIENCE_S
        while not read(sensor, 0).to_bool():
            if time.monotonic() > deadline_s:
                raise RadioError(f"the {self.name} radio does not lock to its {what}")
            time.sleep(0.02)

    def _read_back(self) -> dict[str, Any]:
        info = self.sink.get_usrp_info(0)
        facts = {
            "hardware": info["mboard_id"],
            "serial": info["mboard_serial"],
            "front_end": info.get("tx_subdev_name"),
        }
        for way, block in (("tx", self.sink), ("rx", self.source)):
            facts |= {
                f"{way}_rate_hz": block.get_samp_rate(),
                f"{way}_frequency_hz": block.get_center_freq(0),
                f"{way}_gain_db": block.get_gain(0),
            }
        return facts


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
