"""What each kind of USRP can reach and can stand. The figures are the UHD manual's."""

from collections.abc import Mapping
from dataclasses import dataclass

from aeromodem.usrp.virtual import is_virtual
from aerorig.core.errors import UsageError
from aerorig.core.settings import unknown

USB_TYPE = "b200"
NETWORK_TYPES = ("usrp2", "x300", "n3xx", "e3xx", "x4xx")
HARDWARE_TYPES = (USB_TYPE, *NETWORK_TYPES)

_LEAST_LOOP_DB = 30.0
_MARGIN_DB = 5.0
# A B2xx's limits. They are assumed of the other models, at any gain.
_HIGHEST_OUTPUT_DBM = 20.0
_HIGHEST_INPUT_DBM = -15.0


@dataclass(frozen=True)
class RadioModel:
    name: str
    lowest_hz: float
    highest_hz: float
    highest_gain_db: float | None = None
    """The transmit gain that gives the highest output, where that is known."""

    def least_attenuation_db(self, tx_gain_db: float) -> float:
        below_full_db = 0.0 if self.highest_gain_db is None else self.highest_gain_db - tx_gain_db
        output_dbm = _HIGHEST_OUTPUT_DBM - below_full_db
        return max(_LEAST_LOOP_DB, output_dbm - _HIGHEST_INPUT_DBM + _MARGIN_DB)

    def unsafe_gain_db(self, attenuation_db: float) -> float:
        """How much of its highest transmit gain is too much for this attenuation."""
        return max(0.0, self.least_attenuation_db(self.highest_gain_db or 0) - attenuation_db)


_B2XX = RadioModel("a B2xx", 70e6, 6e9, 89.75)
_DAUGHTERBOARDS = {
    "lf": RadioModel("an LFTX or LFRX", 0, 30e6),
    "wbx": RadioModel("a WBX", 50e6, 2.2e9),
    "ubx": RadioModel("a UBX", 10e6, 6e9),
    None: RadioModel("its daughterboard", 0, 6e9),
}
_BY_TYPE = {
    USB_TYPE: _B2XX,
    "e3xx": RadioModel("an E3xx", 70e6, 6e9),
    "n3xx": RadioModel("an N3xx", 3e6, 6e9),
    "x4xx": RadioModel("an X410", 1e6, 7.2e9),
}
_BY_PRODUCT = dict.fromkeys(("n300", "n310"), RadioModel("an N300 or N310", 10e6, 6e9))
_VIRTUAL = {"b210": _B2XX} | {
    f"n210-{name}": each for name, each in _DAUGHTERBOARDS.items() if name
}


def identify(arguments: Mapping[str, str], daughterboard: str | None) -> RadioModel:
    """Give the widest reach that the arguments leave open. An open radio is checked again."""
    if is_virtual(arguments):
        model = arguments.get("model", "b210")
        if model not in _VIRTUAL:
            raise UsageError(unknown("virtual model", model, _VIRTUAL))
        return _VIRTUAL[model]
    kind = arguments.get("type", "")
    if kind not in HARDWARE_TYPES:
        raise UsageError(unknown("type of radio", kind, HARDWARE_TYPES))
    by_type = _BY_TYPE.get(kind, _DAUGHTERBOARDS[daughterboard])
    return _BY_PRODUCT.get(arguments.get("product", "").lower(), by_type)
