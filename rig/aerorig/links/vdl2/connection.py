"""Data transfer on a link that is up: acknowledgements, polls, and the timers T1, T2 and T4."""

from collections.abc import Callable
from random import Random

from aerorig.links.segments import SegmentQueue
from aerorig.links.station import Delivered, LinkDown, Notice, Output
from aerorig.links.vdl2.frames import NUMBERED, Frame, FrameKind
from aerorig.links.vdl2.parameters import Vdl2Parameters
from aerorig.links.vdl2.windows import LAST_SEGMENT, MORE_SEGMENTS, ReceiveWindow, SendWindow


class Connection:
    """Frames are made only once the channel is won, so each carries the latest acknowledgement."""

    kinds = NUMBERED

    def __init__(
        self,
        parameters: Vdl2Parameters,
        queue: SegmentQueue,
        random: Random,
        lead_s: float,
        t4_s: float,
        now_s: float,
        load: Callable[[], float],
    ) -> None:
        self._load = load
        self._parameters = parameters
        self._random = random
        self._lead_s = lead_s
        self._t4_s = t4_s
        self._sending = SendWindow(parameters, queue)
        self._receiving = ReceiveWindow()
        self.heard_peer = False
        self._heard_s = now_s
        self._t1_started_s = now_s
        self._t1_expiry_s: float | None = None
        self._burst_starts_t1 = False
        self._poll_unanswered = False
        self._keep_alive_due = False
        self._keep_alives = 0
        self.ack_due_s: float | None = None
        self._final_owed = False
        self._unacknowledged = 0

    @property
    def idle(self) -> bool:
        return not self._sending.outstanding and self.ack_due_s is None

    @property
    def expiry_s(self) -> float | None:
        """When T1 expires or, with nothing awaited, T4."""
        return self._t1_expiry_s if self._awaiting else self._heard_s + self._t4_s

    def wants_channel(self, now_s: float) -> bool:
        ack_due = self.ack_due_s is not None and self.ack_due_s <= now_s
        return ack_due or self._keep_alive_due or self._may_send

    def receive(self, frame: Frame, start_s: float, now_s: float) -> list[Output]:
        """Take an I, RR or SREJ frame of the burst that began at `start_s`."""
        if frame.kind is FrameKind.INFO and not frame.info.startswith(
            (LAST_SEGMENT, MORE_SEGMENTS)
        ):
            return [Notice("frame discarded", {"frame": frame.label, "why": "no segment header"})]
        acknowledged = self._sending.acknowledge(frame.nr)
        if acknowledged is None:
            return [Notice("frame discarded", {"frame": frame.label, "why": "N(R) out of range"})]
        self.heard_peer, self._heard_s = True, now_s
        self._keep_alive_due, self._keep_alives = False, 0
        if acknowledged or frame.response:
            self._poll_unanswered = False
        if frame.kind is FrameKind.SREJ:
            self._sending.reject(frame)
        if not self._awaiting:
            self._t1_expiry_s = None
        elif self._t1_expiry_s is not None and start_s < self._t1_started_s + self._lead_s:
            # The peer had committed this burst before it heard ours, and can answer only now.
            self._start_t1(now_s)
        packets = self._receiving.add(frame) if frame.kind is FrameKind.INFO else []
        self._owe_acknowledgement(frame, now_s)
        return [Delivered(packet) for packet in packets]

    def expire(self) -> Notice | LinkDown:
        """Act on the timer of `expiry_s`."""
        if not self._awaiting:
            self._keep_alive_due = True
            return Notice("T4 expired")
        if self._transmissions >= self._parameters.transmissions:
            what = "an I frame" if self._sending.outstanding else "a keep-alive"
            return LinkDown(f"no answer to {what} after {self._transmissions} transmissions")
        self._t1_expiry_s, self._poll_unanswered = None, False
        self._sending.resend_missing()
        self._keep_alive_due = not self._sending.outstanding
        return Notice("T1 expired", {"transmissions": self._transmissions})

    def next_burst(self) -> tuple[list[Frame], int]:
        """Give the frames to send, and how many of them have been sent before."""
        nr = self._receiving.nr
        taken = self._sending.take() if self._may_send else []
        polls = bool(taken) and self._parameters.poll and not self._sending.ready
        self._poll_unanswered |= polls
        commands = [
            Frame(
                FrameKind.INFO, poll=polls and each is taken[-1], ns=each.ns, nr=nr, info=each.info
            )
            for each in taken
        ]
        resent = sum(each.transmissions > 1 for each in taken)
        if self._keep_alive_due and not commands:
            commands, resent = [Frame(FrameKind.RR, poll=True, nr=nr)], min(self._keep_alives, 1)
            self._keep_alives += 1
        self._keep_alive_due = False
        self._burst_starts_t1 = bool(commands)
        return self._acknowledgement(piggybacked=bool(commands)) + commands, resent

    def transmission_ended(self, now_s: float) -> None:
        if self._burst_starts_t1 and self._awaiting:
            self._start_t1(now_s)
        self._burst_starts_t1 = False

    def _owe_acknowledgement(self, frame: Frame, now_s: float) -> None:
        polled = frame.poll and not frame.response
        self._final_owed |= polled
        self._unacknowledged += frame.kind is FrameKind.INFO
        full = self._unacknowledged >= self._parameters.window
        urgent = self._receiving.has_gap or (full and self._parameters.acknowledge_full_window)
        if polled or (frame.kind is FrameKind.INFO and urgent):
            self.ack_due_s = now_s
        elif frame.kind is FrameKind.INFO and self.ack_due_s is None:
            self.ack_due_s = now_s + self._parameters.t2_s

    def _acknowledgement(self, piggybacked: bool) -> list[Frame]:
        owed, final = self.ack_due_s is not None, self._final_owed
        self.ack_due_s, self._final_owed, self._unacknowledged = None, False, 0
        # A command's N(R) acknowledges too, but can neither answer a poll nor report a gap.
        if owed and (final or self._receiving.has_gap or not piggybacked):
            return [self._receiving.acknowledgement(final)]
        return []

    def _start_t1(self, now_s: float) -> None:
        t1_s = self._parameters.t1_s(self._transmissions - 1, self._random.random(), self._load())
        # The peer's answer is late by the host's lead, of which the standard knows nothing.
        self._t1_started_s, self._t1_expiry_s = now_s, now_s + t1_s + self._lead_s

    @property
    def _may_send(self) -> bool:
        return self._sending.ready and not self._poll_unanswered

    @property
    def _awaiting(self) -> bool:
        return bool(self._sending.outstanding or self._keep_alives or self._keep_alive_due)

    @property
    def _transmissions(self) -> int:
        return self._sending.most_transmissions or self._keep_alives
