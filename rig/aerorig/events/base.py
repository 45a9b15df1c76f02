"""What every event has, and the two that open and close a log."""

from typing import Literal

from pydantic import ConfigDict

from aerorig.core.models import Model


class Event(Model):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    event: str


class LogStarted(Event):
    event: Literal["log-started"] = "log-started"
    format: Literal["aerorig-events"] = "aerorig-events"
    version: Literal[1, 2] = 2
    unix_time_s: float


class LogEnded(Event):
    """Missing from the log of a program that was interrupted."""

    event: Literal["log-ended"] = "log-ended"
