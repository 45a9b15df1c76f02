"""The frame check sequence of AVLC frames and HFDL PDUs: CRC-16/X-25."""

from binascii import crc_hqx

FCS_OCTETS = 2

# crc_hqx has the same polynomial but takes the top bit first, so octets go in and out mirrored.
_MIRRORED = bytes(int(f"{octet:08b}"[::-1], 2) for octet in range(256))


def fcs(data: bytes) -> bytes:
    """Give the two octets that follow `data`, in the order in which they are sent."""
    mirrored = crc_hqx(data.translate(_MIRRORED), 0xFFFF) ^ 0xFFFF
    return mirrored.to_bytes(FCS_OCTETS, "big").translate(_MIRRORED)
