"""The typed events, and the log that holds them. docs/reference/bundles.md gives the format."""

from aerorig.events.base import *  # noqa: F403
from aerorig.events.of_airspace import *  # noqa: F403
from aerorig.events.of_dtls import *  # noqa: F403
from aerorig.events.of_radios import *  # noqa: F403
from aerorig.events.of_runs import *  # noqa: F403
from aerorig.events.of_scripts import *  # noqa: F403
from aerorig.events.of_sessions import *  # noqa: F403
from aerorig.events.of_suites import *  # noqa: F403
from aerorig.events.of_tunnels import *  # noqa: F403
