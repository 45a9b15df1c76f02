"""Small airspaces for the tests, with their events."""

from dataclasses import dataclass

from aerorig.events.log import EventLog
from aerorig.scenarios.airspace.file import load_scenario
from aerorig.scenarios.airspace.run import Airspace

CHEAP = {"kex": "X25519", "cert": "ECDSA-P256"}

TWO_STATIONS = """\
warm_up_s = 10
duration_s = 2000

[[route]]
waypoints = [[50, 0, 35000], [50, 7, 35000]]

[[station]]
name = "west"
latitude = 50
longitude = 0

[[station]]
name = "east"
latitude = 50
longitude = 6
"""
OUT_TO_SEA = """\
warm_up_s = 10
duration_s = 1500
links = ["vhf", "satellite"]

[[route]]
waypoints = [[50, 0, 35000], [50, -9, 35000], [50, -1, 35000]]
speed_kt = 1500

[[station]]
name = "coast"
latitude = 50
longitude = 0
"""


class KeptLog(EventLog):
    def __init__(self):
        self.events = []
        super().__init__()

    def write(self, event):
        self.events.append(event)


@dataclass
class Flown:
    result: object
    events: list

    def of(self, kind, node=None):
        return [e for e in self.events if isinstance(e, kind) and (not node or e.node == node)]


def fly(bench, scenario, seed=1, **options):
    log = KeptLog()
    loaded = load_scenario(str(scenario), bench.file.link, options)
    return Flown(Airspace(bench, log, loaded, seed).measure(), log.events)


def written(folder, text, name="scenario.toml"):
    (folder / name).write_text(text)
    return folder / name
