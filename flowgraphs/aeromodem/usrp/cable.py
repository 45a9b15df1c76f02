"""Watches what crosses the cable: that each burst arrives, at its level and on its frequency."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from aeromodem.errors import RadioError
from aeromodem.usrp.comparison import compare_burst
from aeromodem.usrp.frequency import FrequencyError
from aeromodem.usrp.loop_test import Direction
from aeromodem.usrp.transceiver import Transceiver
from aeromodem.usrp.transmit import Transmission

ATTENUATOR_TOLERANCE_DB = 2.0
_MEASURING_DB = 0.4
_COMPARE_EVERY_S = 1.0
_TIMING_S = 0.005  # each radio's time may be 2 ms from the host's
_SURELY_SENSED_DB = 25.0


@dataclass
class _Sent:
    sender: Transceiver
    receiver: Transceiver
    transmission: Transmission
    number: int
    from_s: float
    to_s: float
    attenuator_db: float | None
    """None if the attenuator was being set while it crossed."""


class Cable:
    def __init__(self, error: FrequencyError, loop_test: Mapping[str, Direction]) -> None:
        """`loop_test` holds what each receiver found with the attenuator at 0 dB."""
        self._error = error
        self._loop_test = loop_test
        self._unchecked: deque[_Sent] = deque()
        self._attenuator_db = 0.0
        self._proved_db: dict[str, float] = dict.fromkeys(loop_test, 0.0)
        self._fallen_db = dict(self._proved_db)
        """What each receiver measured at that setting."""

    def send(self, sender: Transceiver, receiver: Transceiver, transmission: Transmission) -> float:
        """Gives the time of its last sample."""
        sent = self._error.corrected(sender.name, transmission)
        from_s, to_s = sender.send(sent)
        number, attenuator_db = sender.radio.bursts_sent, self._attenuator_db
        self._unchecked.append(_Sent(sender, receiver, sent, number, from_s, to_s, attenuator_db))
        return to_s

    def attenuated(self, attenuator_db: float, began_s: float) -> None:
        for each in self._unchecked:
            if each.to_s + _TIMING_S > began_s:
                each.attenuator_db = None
        self._attenuator_db = attenuator_db

    def fallen_db(self, receiver: str) -> float:
        """How far below the loop test's level it found the latest setting that it could measure."""
        return self._fallen_db[receiver]

    def check(self) -> None:
        while self._unchecked:
            sent = self._unchecked[0]
            has_left = sent.sender.bursts_left >= sent.number
            if not has_left or sent.receiver.heard_until_s < sent.to_s + _TIMING_S:
                return
            self._unchecked.popleft()
            if sent.attenuator_db is not None and not sent.receiver.was_deaf(
                sent.from_s, sent.to_s
            ):
                self._check_power(sent, sent.attenuator_db)
                self._compare(sent, sent.attenuator_db)

    def _check_power(self, sent: _Sent, attenuator_db: float) -> None:
        """However bad the modelled channel, a burst that has left brings power to the other end."""
        snr_db = self._loop_test[sent.receiver.name].snr_db - attenuator_db
        if snr_db >= _SURELY_SENSED_DB and sent.receiver.was_quiet(sent.from_s, sent.to_s):
            raise RadioError(
                f"nothing of the {sent.sender.name} radio's burst reached the "
                f"{sent.receiver.name} radio: check the cable"
            )

    def _compare(self, sent: _Sent, attenuator_db: float) -> None:
        receiver = sent.receiver
        # Added noise is wider than the receiver's filter, which would pass for attenuation.
        measures_level = sent.transmission.snr_db is None
        unproved = measures_level and self._proved_db[receiver.name] != attenuator_db
        if not unproved and sent.to_s < self._error.measured_at_s + _COMPARE_EVERY_S:
            return
        found = compare_burst(receiver.radio.waveform, sent.transmission, receiver, _TIMING_S)
        if found is None:
            return
        self._error.take(sent.sender.name, found)
        self._error.check_followed(found)
        if unproved:
            fall_db = self._loop_test[receiver.name].gain_db - found.gain_db
            # A step that is smaller than the tolerance must show too.
            step_db = attenuator_db - self._proved_db[receiver.name]
            missed_db = abs(fall_db - self._fallen_db[receiver.name] - step_db)
            is_near = math.isclose(fall_db, attenuator_db, abs_tol=ATTENUATOR_TOLERANCE_DB)
            if not is_near or missed_db > max(abs(step_db) / 2, _MEASURING_DB):
                raise RadioError(
                    f"the attenuator was set to {attenuator_db:g} dB, but the signal at the "
                    f"{receiver.name} radio fell by {round(fall_db, 1) + 0:g} dB: check "
                    "attenuator_command, the attenuator's range, and that nothing leaks past it"
                )
            self._proved_db[receiver.name], self._fallen_db[receiver.name] = attenuator_db, fall_db
