"""Names the code that makes and receives samples, since seeded results repeat only on the same."""

import ctypes
import hashlib
from pathlib import Path

from aeromodem import _native


def describe_build() -> dict[str, str]:
    volk_machine = ctypes.CDLL(_native.__file__).volk_get_machine
    volk_machine.restype = ctypes.c_char_p
    return {
        "gnuradio": _native.gnuradio_version(),
        "vector_kernels": volk_machine().decode(),
        "modem_instructions": _native.vector_instructions(),
        "modems_sha256": hashlib.sha256(Path(_native.__file__).read_bytes()).hexdigest(),
    }
