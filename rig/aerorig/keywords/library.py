"""Joins the keyword modules into one library."""

from importlib.metadata import version

from robot.api.deco import library

from aerorig.keywords.algorithms import AlgorithmKeywords
from aerorig.keywords.configuration import ConfigurationKeywords
from aerorig.keywords.context import Context
from aerorig.keywords.handshakes import HandshakeKeywords
from aerorig.keywords.listener import Listener
from aerorig.keywords.measurements import MeasurementKeywords
from aerorig.keywords.messages import MessageKeywords


@library(scope="GLOBAL", version=version("aerorig"))
class Aerorig(
    ConfigurationKeywords,
    HandshakeKeywords,
    MeasurementKeywords,
    MessageKeywords,
    AlgorithmKeywords,
):
    """Runs DTLS handshakes over aeronautical radio links, and checks what crossed them.

    A test chooses a link and DTLS settings, attempts a handshake, and checks the outcome:

    | `Use Link`                      | vhf        | snr_db=20             |
    | `Start Server`                  | certificate=ML-DSA-65 | issuer=untrusted |
    | `Attempt Handshake`             |
    | `Client Should Have Sent Alert` | unknown_ca |

    = Settings =

    Settings made in a test end with it. Those made in a suite's set-up hold for its tests.
    Each handshake starts afresh, with a new link, new keys and a seed of its own. The checks
    apply to the test's latest handshake.

    = Variables =

    ``aerorig run`` sets these. With plain ``robot``, give them with ``--variable``.

    | ``AERORIG_BENCH`` | A bench file, or a shipped bench's name. By default, loopback. |
    | ``AERORIG_SEED``  | Fixes every handshake of the run. By default one is drawn and logged. |
    | ``AERORIG_REQUIRE_HARDWARE`` | If true, a link without real radios is a bench fault. |

    = What is recorded =

    ``events.jsonl`` and ``capture.pcapng`` go into Robot's output folder. Each check is logged
    with its value and limit. A fault of the bench, or a wrong setting, fails the test even if the
    suite catches the error, and tags it ``bench-error`` or ``input-error``.
    """

    def __init__(self) -> None:
        self.context = Context()
        self.ROBOT_LIBRARY_LISTENER = Listener(self.context)
