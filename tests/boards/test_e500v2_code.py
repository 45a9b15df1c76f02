"""The P2020's programs hold no instruction that its core lacks, whether or not a test runs it.

Nothing is excused as being behind a check of the CPU. OpenSSL has such code only in its assembly,
which the P2020's build leaves out.
"""

import re
import struct
import subprocess

import pytest
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from aerorig.targets.board.settings import Access

pytestmark = pytest.mark.emulated

TOOLS = "powerpc-linux-gnu-"
ROLES = ["agent", "partition", "supervisor", "sender", "receiver"]

# The 32-bit integer instructions of Book E that a program can use on an e500, as objdump's `raw`
# option spells them. The SPE's are left out: they share an opcode with AltiVec's.
ALLOWED = re.compile(
    r"""
      (add|addc|adde|addme|addze|subf|subfc|subfe|subfme|subfze|neg|mullw|divw|divwu)o?\.?\ .*
    | (mulhw|mulhwu|and|andc|or|orc|xor|nand|nor|eqv|extsb|extsh|cntlzw|addic)\.?\ .*
    | (slw|srw|sraw|srawi|rlwinm|rlwimi|rlwnm)\.?\ .*
    | (addi|addis|subfic|mulli|andi\.|andis\.|ori|oris|xori|xoris|isel|tw|twi)\ .*
    | (cmp|cmpi|cmpl|cmpli)\ cr\d,0,.*                    # with a 1, they compare 64 bits
    | (lbz|lhz|lha|lwz|stb|sth|stw)u?x?\ .*
    | (lhbrx|lwbrx|sthbrx|stwbrx|lmw|stmw|stwcx\.)\ .*
    | lwarx\ \w+,\w+,\w+,0                                # the hint bit came later
    | (b|bc)l?a?\ .* | (bclr|bcctr)l?\ .*,0
    | (crand|crandc|cror|crorc|crxor|crnand|crnor|creqv|mcrf|mfcr|mtcrf)\ .*
    | mfspr\ \w+,[189] | mtspr\ [189],\w+                 # XER, LR and CTR
    | sync\ 0,0                                           # msync; with a 1 it is lwsync
    | isync | sc\ 0
    """,
    re.VERBOSE,
)
LACKED = {
    "the classic FPU": [
        "fmr 0,0",
        "fadd 1,2,3",
        "lfd 1,8(1)",
        "stfd 14,8(1)",
        "stfiwx 0,3,4",
        "mffs 0",
    ],
    "AltiVec": ["vaddubm 0,1,2", "vxor 0,0,0", "vsel 0,1,2,3", "lvx 0,3,4", "mfvrsave 0"],
    "VSX and crypto": ["lxvd2x 0,3,4", "vcipher 0,1,2", "darn 3,1"],
    "barriers": ["lwsync", "ptesync", "lwarx 3,0,4,1", "lbarx 3,0,4"],
    "64 bits": ["ld 3,0(4)", "std 3,0(4)", "mulld 3,4,5", "cmpd 3,4", "cmpldi 3,1", "extsw 3,4"],
    "later integer code": ["popcntw 3,4", "cmpb 3,4,5", "mfocrf 3,128", "divwe 3,4,5"],
    "strings": ["lswi 5,4,8", "stswx 3,4,5"],
}


def program(role):
    return Access(kind="qemu", board="p2020").agent_file(role)


def code_of(path):
    """Gives the place in the file of each word that is loaded as code, and the word."""
    with path.open("rb") as file:
        elf = ELFFile(file)
        assert (elf["e_machine"], elf.elfclass, elf.little_endian) == ("EM_PPC", 32, False)
        code = {}
        for segment in elf.iter_segments("PT_LOAD"):
            if segment["p_flags"] & P_FLAGS.PF_X:
                words = struct.unpack(f">{segment['p_filesz'] // 4}I", segment.data())
                code.update(enumerate(words, segment["p_offset"] // 4))
        entry = next(elf.address_offsets(elf["e_entry"])) // 4
    # musl's start-up code jumps over one word of data.
    assert (code[entry], code.pop(entry + 1)) == (0x48000009, 0)
    return code


def disassemble(words, dialect, folder):
    (folder / "words").write_bytes(struct.pack(f">{len(words)}I", *words))
    options = f"-D -z -b binary -m powerpc:common -EB --no-show-raw-insn -M {dialect}".split()
    listing = subprocess.check_output([f"{TOOLS}objdump", *options, folder / "words"], text=True)
    return [" ".join(text.split()) for text in re.findall(r"^ *\w+:\t(.*)", listing, re.MULTILINE)]


def lacked_in(path, folder):
    """A word has to be on the list above, and also in binutils' own table for the e500v2."""
    words = sorted(set(code_of(path).values()))
    # A prefix would take the next word with it. Opcode 1 means nothing else.
    lacked = {word: "a prefix" for word in words if word >> 26 == 1}
    words = [word for word in words if word not in lacked]
    readings = (disassemble(words, dialect, folder) for dialect in ("power10,raw", "e500x2"))
    for word, text, as_e500 in zip(words, *readings, strict=True):
        if not ALLOWED.fullmatch(text) or as_e500.startswith(".long"):
            lacked[word] = text
    return lacked


def assemble(lines, folder):
    source = "\n".join([*lines, ""])
    subprocess.run(
        [f"{TOOLS}as", "-mpower10", "-mbig", "-o", folder / "seeds.o"],
        input=source,
        text=True,
        check=True,
    )
    with (folder / "seeds.o").open("rb") as file:
        return struct.unpack(f">{len(lines)}I", ELFFile(file).get_section_by_name(".text").data())


@pytest.mark.parametrize("role", ROLES)
def test_every_instruction_is_the_e500v2_s(role, tmp_path):
    assert lacked_in(program(role), tmp_path) == {}


def test_each_kind_of_instruction_that_it_lacks_is_found(tmp_path):
    seeds = assemble([line for lines in LACKED.values() for line in lines], tmp_path)
    content = bytearray(program("sender").read_bytes())
    places = sorted(code_of(program("sender")), reverse=True)
    for place, word in zip(places[:: len(places) // len(seeds)], seeds, strict=False):
        struct.pack_into(">I", content, 4 * place, word)
    (tmp_path / "seeded").write_bytes(content)

    assert set(lacked_in(tmp_path / "seeded", tmp_path)) == set(seeds)
