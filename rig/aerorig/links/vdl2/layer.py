"""The VHF link layer, as the rest of the rig sees it."""

from random import Random

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.station import DtlsFlight, Station
from aerorig.links.vdl2 import bounds
from aerorig.links.vdl2.ends import AircraftEnd, GroundEnd
from aerorig.links.vdl2.frames import AIRCRAFT_TYPE, GROUND_TYPE, StationAddress, StationPair
from aerorig.links.vdl2.parameters import Vdl2Parameters
from aerorig.links.vdl2.station import AvlcStation
from aerorig.links.vdl2.traffic import OtherTraffic

OTHER_TRAFFIC = "other traffic"


class Vdl2Layer(Vdl2Parameters):
    """AVLC over p-persistent CSMA: a `LinkLayer`."""

    def stations(self, seed: int, lead_s: float) -> dict[str, Station]:
        def random(name: str) -> Random:
            return Random(f"vdl2 {name} {seed}")

        aircraft = StationAddress(AIRCRAFT_TYPE, self.aircraft_address)
        ground = StationAddress(GROUND_TYPE, self.ground_address)
        stations: dict[str, Station] = {}
        for name, kind, route in (
            (AIRCRAFT, AircraftEnd, StationPair(aircraft, ground)),
            (GROUND, GroundEnd, StationPair(ground, aircraft)),
        ):
            own = random(name)
            stations[name] = AvlcStation(self, kind(self, route, own, lead_s), own, lead_s)
        if self.load:
            stations[OTHER_TRAFFIC] = OtherTraffic(self, random(OTHER_TRAFFIC), lead_s)
        return stations

    def delivery_bound_s(self, flight: DtlsFlight, lead_s: float) -> float:
        return bounds.delivery_bound_s(self, flight.packet_sizes, lead_s)

    def setup_bound_s(self, lead_s: float) -> float:
        return bounds.setup_bound_s(self, lead_s)
