"""The frame check sequence of both waveforms."""

import binascii

FCS_OCTETS = 2
_REVERSED_BITS = bytes(int(f"{octet:08b}"[::-1], 2) for octet in range(256))


def fcs(covered: bytes) -> bytes:
    """CRC-16/X-25 as it is sent. `crc_hqx` has the same polynomial with the bits reversed."""
    register = binascii.crc_hqx(covered.translate(_REVERSED_BITS), 0xFFFF)
    return (register ^ 0xFFFF).to_bytes(FCS_OCTETS, "big").translate(_REVERSED_BITS)
