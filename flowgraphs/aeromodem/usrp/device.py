"""Finds a USRP, sets it up, and checks that it took what it was given."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from gnuradio import uhd

from aeromodem.errors import RadioError
from aeromodem.usrp import virtual
from aeromodem.usrp.settings import (
    INTERNAL,
    USB_BUFFERS,
    RadioSettings,
    format_arguments,
    parse_arguments,
)

LENGTH_TAG = "packet_len"
_TUNING_TOLERANCE_HZ = 5.0
_GAIN_TOLERANCE_DB = 1.0  # the coarsest step of any daughterboard
_LOCK_PATIENCE_S = 3.0
_UHD_ERRORS = (RuntimeError, LookupError, ValueError)
_ATTEMPTS = 3  # UHD gives a network radio only 0.1 s to answer its search
_BOARDS = ("lf", "wbx", "ubx")


def find(arguments: str) -> list[dict[str, str]]:
    """The devices that answer. Unless the arguments narrow it, UHD broadcasts to find them."""
    if virtual.is_virtual(given := parse_arguments(arguments)):
        virtual.load()
    try:
        searches = range(_ATTEMPTS if "addr" in given else 1)
        found: list[Any] = next(
            filter(None, (uhd.find(uhd.device_addr_t(arguments)) for _ in searches)), []
        )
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
        given = parse_arguments(settings.arguments)
        if is_virtual := virtual.is_virtual(given):
            virtual.load()
        arguments = format_arguments(
            USB_BUFFERS | given if is_virtual or given.get("type") == "b200" else given
        )
        try:
            stream = uhd.stream_args(cpu_format="fc32", channels=[0])
            self.source: Any = _found(lambda: uhd.usrp_source(arguments, stream, False))
            self.sink: Any = _found(lambda: uhd.usrp_sink(arguments, stream, LENGTH_TAG))
            self._set_up()
            self.facts = self._read_back()
        except RadioError:
            raise
        except _UHD_ERRORS as error:
            raise RadioError(f"the {name} radio won't open: {_one_line(error)}") from None
        self.rx_rate_hz: float = self.facts["rx_rate_hz"]
        self.tx_rate_hz: float = self.facts["tx_rate_hz"]
        self.spare_gain_db: float = self.facts["highest_tx_gain_db"] - settings.tx_gain_db

    def close(self) -> None:
        """UHD frees the radio once no flowgraph holds these blocks either."""
        self.source = self.sink = None

    def start_streaming(self) -> None:
        command = uhd.stream_cmd_t(uhd.stream_mode_t.STREAM_MODE_START_CONTINUOUS)
        command.stream_now = True
        self._ask(self.source.issue_stream_cmd, command)

    def time_s(self) -> float:
        return float(self._ask(self.source.get_time_now).get_real_secs())

    def time_at_last_pps_s(self) -> float:
        return float(self._ask(self.source.get_time_last_pps).get_real_secs())

    def set_time_at_next_pps(self, time_s: float) -> None:
        self._ask(self.source.set_time_next_pps, uhd.time_spec(time_s))

    def _ask(self, call: Callable[..., Any], *arguments: object) -> Any:
        try:
            return call(*arguments)
        except _UHD_ERRORS as error:
            raise RadioError(f"the {self.name} radio has gone: {_one_line(error)}") from None

    def _set_up(self) -> None:
        settings = self.settings
        time_sources, time_source = self.source.get_time_sources(0), settings.time_source
        if time_source == INTERNAL and INTERNAL not in time_sources:
            time_source = "none"  # an N2x0's word for it
        self._require("clock_source", settings.clock_source, self.source.get_clock_sources(0))
        self._require("time_source", time_source, time_sources)
        self.source.set_clock_source(settings.clock_source, 0)
        self.source.set_time_source(time_source, 0)
        if (
            settings.clock_source != INTERNAL
            and "ref_locked" in self.source.get_mboard_sensor_names(0)
        ):
            self._await_lock(self.source.get_mboard_sensor, "ref_locked", "10 MHz reference")
        for way, block, antenna, gain_db in (
            ("rx", self.source, settings.rx_antenna, settings.rx_gain_db),
            ("tx", self.sink, settings.tx_antenna, settings.tx_gain_db),
        ):
            self._choose_port(block, way, antenna)
            block.set_samp_rate(settings.sample_rate_hz)
            self._tune(block, way, gain_db)

    def _choose_port(self, block: Any, way: str, antenna: str | None) -> None:
        """UHD takes an LF board's two connectors for I and Q. The cable is on connector A alone."""
        front_end = _front_end(block, way)
        fitted = next((each for each in _BOARDS if front_end.lower().startswith(each)), None)
        if fitted and self.settings.daughterboard not in (None, fitted):
            raise RadioError(
                f"the {self.name} radio has {front_end} fitted, but the bench file says "
                f'daughterboard = "{self.settings.daughterboard}"'
            )
        subdev, antennas = self.settings.subdev, block.get_antennas(0)
        if fitted == "lf" and "A" in antennas:  # as on an X3x0
            antenna = antenna or "A"
        elif fitted == "lf":
            subdev = subdev or "A:A"
        if subdev:
            block.set_subdev_spec(subdev, 0)
        if antenna:
            self._require(f"{way}_antenna", antenna, block.get_antennas(0))
            block.set_antenna(antenna, 0)

    def _require(self, key: str, value: str, choices: Sequence[str]) -> None:
        if value not in choices:
            listed = ", ".join(map(repr, filter(None, choices)))
            advice = f"choose from: {listed}" if listed else "it has no choice, so leave that out"
            raise RadioError(f"the {self.name} radio has no {key} {value!r}; {advice}")

    def _tune(self, block: Any, way: str, gain_db: float) -> None:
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
            "front_end": _front_end(self.sink, "tx"),
            "clock_source": self.settings.clock_source,
        }
        for way, block in (("tx", self.sink), ("rx", self.source)):
            facts |= {
                f"{way}_rate_hz": block.get_samp_rate(),
                f"{way}_frequency_hz": block.get_center_freq(0),
                f"{way}_gain_db": block.get_gain(0),
                f"highest_{way}_gain_db": block.get_gain_range(0).stop(),
            }
        return facts


def _found(make: Callable[[], Any]) -> Any:
    """Opening a radio looks for it again."""
    for _ in range(_ATTEMPTS - 1):
        try:
            return make()
        except _UHD_ERRORS as error:
            if "No devices found" not in str(error):
                raise
    return make()


def _front_end(block: Any, way: str) -> str:
    return str(block.get_usrp_info(0).get(f"{way}_subdev_name", ""))


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
