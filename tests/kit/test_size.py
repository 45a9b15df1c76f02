"""The kit on small processors: its size, and what it needs from outside."""

import re
import subprocess

import pytest

from aerorig.targets.kit.declaration import Flag
from aerorig.targets.kit.orders import Item
from tests.kit.guide import KIT, ROOT

STRICT = "-std=c99 -pedantic -Wall -Wextra -Wconversion -Wshadow -Wvla -Werror"
# Every C compiler may call the first two, also in a freestanding program. The rest are GCC's own.
FROM_THE_COMPILER = re.compile(r"memcpy|memset|__gnu_thumb1_case_\w+")
DOCUMENTED = re.compile(r"^\| (Cortex-M\d) \| ([\d,]+) \| ([\d,]+) \|$", re.MULTILINE)


def tool(name, *arguments, folder):
    command = [f"arm-none-eabi-{name}", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("processor", ["Cortex-M0", "Cortex-M4"])
def test_it_is_small_and_needs_no_system_or_allocator(tmp_path, processor):
    # With only the compiler's own headers, it can't even name a function of a C library.
    headers = tool("gcc", "-print-file-name=include", folder=tmp_path).strip()
    flags = [*STRICT.split(), "-Os", "-mthumb", f"-mcpu={processor.lower()}", "-Wstack-usage=256"]
    flags += ["-ffreestanding", "-nostdinc", "-isystem", headers, "-nostdlib", "-r"]
    tool("gcc", *flags, *sorted(KIT.glob("*.c")), "-o", "kit.o", folder=tmp_path)

    code, data, zeroed = map(
        int, tool("size", "kit.o", folder=tmp_path).splitlines()[1].split()[:3]
    )
    assert code + data < 16_000
    needed = tool("nm", "--undefined-only", "--just-symbols", "kit.o", folder=tmp_path).split()
    assert [name for name in needed if not FROM_THE_COMPILER.fullmatch(name)] == []
    offered = tool("nm", "-g", "--defined-only", "--just-symbols", "kit.o", folder=tmp_path).split()
    assert "aerorig_serve" in offered
    assert [name for name in offered if not name.startswith("aerorig_")] == []

    page = (ROOT / "docs/reference/kit.md").read_text()
    rows = {row[0]: row[1:] for row in DOCUMENTED.findall(page)}
    stated = [int(each.replace(",", "")) for each in rows[processor]]
    assert stated == pytest.approx([code + data, data + zeroed], rel=0.05)


def test_the_rig_and_the_header_number_things_alike():
    header = (KIT / "aerorig.h").read_text()
    flags = re.findall(r"#define AERORIG_(\w+) \(1ul << (\d+)\)", header)
    assert {name: 1 << int(bit) for name, bit in flags} == {each.name: each for each in Flag}
    for item in Item:
        assert re.search(rf"AERORIG_{item.name} = {item.value}\b", header)
    page = (ROOT / "docs/reference/kit.md").read_text()
    assert [each.name for each in (*Flag, *Item) if f"`{each.name}`" not in page] == []
