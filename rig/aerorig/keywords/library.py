"""Joins the keyword modules into one library."""

from importlib.metadata import version

from robot.api.deco import library
from robot.libraries.BuiltIn import BuiltIn

from aerorig.keywords.algorithms import AlgorithmKeywords
from aerorig.keywords.any_stack import AnyStackKeywords
from aerorig.keywords.attendance import Attendance
from aerorig.keywords.configuration import ConfigurationKeywords
from aerorig.keywords.context import Context
from aerorig.keywords.faults import FaultKeywords
from aerorig.keywords.handshakes import HandshakeKeywords
from aerorig.keywords.known_failures import KnownFailureKeywords
from aerorig.keywords.listener import RobotListener
from aerorig.keywords.loose_ends import LooseEnds
from aerorig.keywords.measurements import MeasurementKeywords
from aerorig.keywords.messages import MessageKeywords
from aerorig.keywords.moves import MoveKeywords
from aerorig.keywords.partition import PartitionKeywords
from aerorig.keywords.plain_robot import PlainRobot
from aerorig.keywords.policy import PolicyKeywords
from aerorig.keywords.radios import RadioKeywords
from aerorig.keywords.refusals import RefusalKeywords
from aerorig.keywords.script_checks import ScriptCheckKeywords
from aerorig.keywords.scripts import ScriptKeywords
from aerorig.keywords.sealed import SealedKeywords
from aerorig.keywords.self_test import SelfTestKeywords
from aerorig.keywords.sessions import SessionKeywords
from aerorig.keywords.shortcuts import ShortcutKeywords
from aerorig.keywords.slips import NUMBERS
from aerorig.suites.run import SuiteRun


@library(scope="GLOBAL", version=version("aerorig"), converters=NUMBERS)
class Aerorig(
    ConfigurationKeywords,
    RefusalKeywords,
    AnyStackKeywords,
    HandshakeKeywords,
    MeasurementKeywords,
    MessageKeywords,
    FaultKeywords,
    SessionKeywords,
    MoveKeywords,
    ScriptKeywords,
    ScriptCheckKeywords,
    KnownFailureKeywords,
    PolicyKeywords,
    ShortcutKeywords,
    PartitionKeywords,
    SealedKeywords,
    AlgorithmKeywords,
    RadioKeywords,
    SelfTestKeywords,
):
    """Runs DTLS and TLS handshakes over aeronautical radio links, and checks what crossed them.

    A test chooses a link and DTLS settings, attempts a handshake, and checks the outcome:

    | `Use Link`                      | vhf        | snr_db=20             |
    | `Start Server`                  | certificate=ML-DSA-65 | issuer=untrusted |
    | `Attempt Handshake`             |
    | `Client Should Have Sent Alert` | unknown_ca |

    = Settings =

    Settings made in a test end with it. Those made in a suite's set-up hold for its tests.
    Each handshake starts afresh, with a new link, new keys and a seed of its own. The checks
    apply to the test's latest handshake, and a limit also to the like ones just before it. Once
    the link or the DTLS settings have changed, checking that handshake is an input error.
    Its session can go on: see `Move To Link`.

    = Picking datagrams =

    A fault is planned before a handshake, and holds for it, its session and the test's later
    handshakes, until `Clear Faults`. If it doesn't happen in each of them, the test fails.

    - ``message`` is a handshake message such as ``Certificate``, or ``ChangeCipherSpec``, ``ACK``,
      ``Alert`` or ``application data``. Without it, any datagram fits but application data.
      ``new`` fits those that hold a part of the handshake for the first time.
    - ``sender`` is ``client`` or ``server``. Without it, either fits.
    - ``number`` counts the datagrams that fit from 1, resends included: ``2``, ``1,3``, ``2-5`` or
      ``all``.
    - ``after`` starts the count after the first datagram with that message, or after the
      ``handshake`` and the messages that prove it.

    = Variables =

    With plain ``robot``, give these with ``--variable``. ``aerorig run`` has options for them.

    | = Variable = | = Meaning = |
    | ``AERORIG_BENCH`` | A bench file, or a shipped bench's name. By default, loopback. |
    | ``AERORIG_SEED``  | Fixes every handshake of the run. By default one is drawn and logged. |
    | ``AERORIG_REQUIRE_HARDWARE`` | If true, a link without real radios is a bench fault. |

    = What is recorded =

    ``aerorig run`` writes a bundle of evidence. Plain ``robot`` gets only ``events.jsonl`` and
    ``capture.pcapng``, in its output folder. Each check is logged with its value and limit. A fault
    of the bench, or a wrong setting, fails the test even if the suite catches the error, and tags
    it ``bench-error`` or ``input-error``.

    A test passes only if it made a check, and all its checks ran and held. No suite can catch a
    failed check of this library: `Check Should Fail` and `Known Defect Should Break` expect one.

    A test's ``id:``, ``req:`` and ``pr:`` tags give its id, requirements and problem reports.
    """

    def __init__(self) -> None:
        if SuiteRun.current:
            self.context = Context(SuiteRun.current)
            self.ROBOT_LIBRARY_LISTENER: list[object] = [RobotListener(self.context)]
        elif BuiltIn().robot_running:  # Libdoc makes the library too.
            plain = PlainRobot()
            self.context = Context(plain.run)
            self.ROBOT_LIBRARY_LISTENER = [RobotListener(self.context), plain.run.recorder, plain]
        else:
            return
        self.ROBOT_LIBRARY_LISTENER.append(Attendance(self.context))
        self.context.run.recorder.witness = LooseEnds(self.context)
