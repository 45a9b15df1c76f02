"""Gives each station of a shared channel the link layer of that channel."""

from random import Random

from aerorig.air.tracks import Place, Track
from aerorig.links.hfdl import adapters
from aerorig.links.hfdl.ground import Ground
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hub import Hub
from aerorig.links.vdl2 import hubs
from aerorig.links.vdl2.parameters import Vdl2Parameters
from aerorig.network.shared_radio import Channel, SharedRadio


def aircraft_radio(channel: Channel, name: str, address: int, track: Track) -> SharedRadio:
    def make_hub(radio: SharedRadio) -> Hub:
        random = Random(f"{channel.seed} {name} {channel.run.scheduler.now_s}")
        if isinstance(channel.link, Vdl2Parameters):
            return hubs.AircraftHub(channel.link, address, random, radio.load)
        assert isinstance(channel.link, HfdlParameters)
        return adapters.AircraftHub(channel.link, address, random)

    return SharedRadio(channel, name, address, track, make_hub, on_ground=False)


def ground_radio(channel: Channel, name: str, address: int, place: Place) -> SharedRadio:
    """On HF the address is the station's ID, from 1 to 127."""

    def make_hub(radio: SharedRadio) -> Hub:
        random = Random(f"{channel.seed} {name}")
        if isinstance(channel.link, Vdl2Parameters):
            return hubs.GroundHub(channel.link, address, random, radio.load, place[:2])
        assert isinstance(channel.link, HfdlParameters)
        ground = Ground(channel.link.model_copy(update={"ground_station_id": address}), 0.0, random)
        ground.start(channel.run.scheduler.now_s)
        return ground

    return SharedRadio(channel, name, address, Track.standing(place), make_hub, on_ground=True)
