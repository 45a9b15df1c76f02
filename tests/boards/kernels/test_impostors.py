"""QEMU's models of real boards give those boards' names. None of them may count as a board."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from aerorig.targets.board.identity import Identity
from tests.boards.kernels.system import P2020, PARTS, Design, booted, open_board

pytestmark = [pytest.mark.long, pytest.mark.emulated]

RASPI2 = Design("pi2", "qemu-system-arm -machine raspi2b", "debian-kernel-armhf", "ttyAMA0")
RASPI3 = Design("pi4", "qemu-system-aarch64 -machine raspi3b", "debian-kernel-arm64", "ttyAMA0")
SERIAL_NUMBER = "00000000a1b2c3d4"


def identity_of(design, folder):
    with (
        booted(design, folder / "system") as system,
        open_board(system, "serial", folder).reached() as (_, identity),
    ):
        return identity


def test_a_pi_2_has_no_serial_number(tmp_path):
    tree = PARTS / RASPI2.kernel / "bcm2836-rpi-2-b.dtb"

    identity = identity_of(replace(RASPI2, device_tree=tree), tmp_path)

    assert identity.facts()["hardware"] == "Raspberry Pi 2 Model B"
    assert identity.runs_on("arm", "") == (
        "emulated",
        "it is a Raspberry Pi without a serial number",
    )


def test_a_pi_3_with_a_serial_number_in_its_device_tree_has_qemu_s_timer(tmp_path):
    tree = shutil.copy(PARTS / RASPI3.kernel / "bcm2837-rpi-3-b.dtb", tmp_path)
    subprocess.run(["fdtput", "--type", "s", tree, "/", "serial-number", SERIAL_NUMBER], check=True)
    # QEMU's first UART is the one that a Pi 3 gives to Bluetooth.
    subprocess.run(["fdtput", "--remove", tree, "/soc/serial@7e201000/bluetooth"], check=True)

    identity = identity_of(replace(RASPI3, device_tree=tree), tmp_path)

    assert identity.runs_on("aarch64", "") == ("emulated", "its timer runs at QEMU's 62.5 MHz")
    # With a Pi 3's 19.2 MHz, all else that this mainline kernel says makes it a board.
    assert ("Serial" in identity.answers, identity.answers["serial-number"]) == (
        False,
        SERIAL_NUMBER,
    )
    assert Identity(identity.answers | {"BogoMIPS": "38.40"}).runs_on("aarch64", "") == (
        "board",
        None,
    )


def test_an_mpc8544ds_has_qemu_s_timebase(tmp_path):
    identity = identity_of(P2020, tmp_path)

    assert identity.facts()["hardware"] == "MPC8544DS"
    kind, reason = identity.runs_on("powerpc", "")
    assert (kind, reason.startswith("its timebase")) == ("emulated", True)
