"""The ways in which the rig stops: wrong input, a bench that failed, or a check that did."""


class UsageError(Exception):
    """The user's input is wrong. The message names the cause and the valid choices."""

    exit_code = 2


class ImpossibleError(UsageError):
    """The input is well formed, but asks for a handshake that can't work on this bench."""


class LackingError(ImpossibleError):
    """A target can't do what is asked. A test that meets this is skipped, with the reason."""


class BenchError(Exception):
    """The bench failed, so nothing can be said about what was being tested."""

    exit_code = 3


class StartError(BenchError):
    """A user's own program never got as far as the handshake. No retry makes up for that."""


class TooLateError(BenchError):
    """The rig fell behind the wall clock. The run may succeed on a PC that is less busy."""


class TargetLostError(BenchError):
    """A board has hung, or its agent has crashed. Work can go on once it is recovered."""


class EvidenceError(ValueError):
    """A key, a catalogue or a folder is not what it should be. The message names the cause."""


class CheckFailedError(AssertionError):
    """What was tested did not do what a check asks."""

    ROBOT_SUPPRESS_NAME = True
