"""What every protocol looks like to traffic and to scenarios."""

from abc import ABC, abstractmethod

from aerorig.core.ids import Side
from aerorig.core.scheduler import Procedure
from aerorig.network.path import Path
from aerorig.network.run import Run


class Session(ABC):
    """A protocol between two nodes, over whichever link its path has now."""

    def __init__(self, run: Run, path: Path) -> None:
        self.run = run
        self.path = path
        self.record = path.record
        self.scheduler = run.scheduler
        self.number = run.sessions_opened

    @abstractmethod
    def open(self) -> Procedure[str | None]:
        """Set the link up, and do all that must come before a message. Give any reason to stop."""

    @abstractmethod
    def send(self, side: Side, message: bytes) -> Procedure[float | None]:
        """Send one message, and give its time in transit if it arrives as it was sent."""
