"""The page of settings: which model is behind each table of each file that users write."""

import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from aerorig.air.coverage import VhfCoverage
from aerorig.analysis.policy.policy import PolicyFile
from aerorig.bench.file import DEFAULT_POLICY, BenchFile, ItemSettings
from aerorig.bench.link_settings import LinkSettings, PacketLink, RadioLink
from aerorig.bench.own_stack import StackSettings
from aerorig.bench.radio_settings import RadioTable
from aerorig.bench.shipped_links import HfLink, IridiumLink, LdacsLink, SatelliteLink, VhfLink
from aerorig.campaigns import airspace_matrix, matrix
from aerorig.campaigns.file import CampaignFile
from aerorig.evidence.catalogue import file as catalogue
from aerorig.evidence.catalogue.entry import Entry
from aerorig.network.handoff_rules import HandoffRules
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.shortcuts.options import ShortcutOptions
from aerorig.protocols.dtls.standing.service import SessionRules
from aerorig.scenarios.airspace import settings as scenario
from aerorig.scenarios.break_even import SealedAxes
from aerorig.targets.board.settings import Access
from aerorig.targets.kit.settings import KitSettings
from aerorig.traffic import file as traffic
from aerorig.traffic.budgets import Budget, shipped_budgets
from ci.manual.keys import Keys
from ci.manual.writing import document, either, link, table


class Section(NamedTuple):
    title: str
    introduction: str
    keys: Keys


_INTRODUCTION = """\
This page lists every key of every file that you can write for Aerorig. The files are
[TOML](https://toml.io). An unknown key, or a value outside its limits, stops the command with a
message that names the line. A key that ends in `_s` is in seconds, and other endings name their
units likewise. Where no default is shown, the key may be left unset."""

_NAMED_AFTER_ITS_FILE = {"": {"name": None}}


def page() -> str:
    files = sections()
    index = [(link(f[0].title), ", ".join(link(each.title) for each in f[1:])) for f in files]
    blocks = [_INTRODUCTION, table(("Settings of", "Their parts"), index)]
    for file in files:
        for each in file:
            level = "##" if each is file[0] else "###"
            blocks += [f"{level} {each.title}", each.introduction, each.keys.table()]
    return document("Settings", blocks)


def sections() -> list[list[Section]]:
    """Give each kind of file: its top level first, and then its tables."""
    kinds = (_bench, _links, _profile, _policy, _campaign, _scenario, _traffic, _catalogue)
    return [list(each()) for each in kinds]


def _bench() -> Iterator[Section]:
    yield Section(
        "The bench file",
        "A [bench file](benches.md) says what the rig runs on. Give it to `--bench`. Paths in it\n"
        "start from its own folder.",
        Keys(BenchFile, defaults=_NAMED_AFTER_ITS_FILE),
    )
    yield Section("The item under test", "The keys of `[item]`.", Keys(ItemSettings))
    yield Section(
        "Targets",
        "These keys of `[client]` and `[server]` say where a side runs, such as on\n"
        "[a board](../tasks/boards.md).",
        Keys(Access),
    )
    yield Section(
        "Own stacks",
        "These keys of `[client]` and `[server]` put [your own stack](../tasks/own-stack.md) in\n"
        "the agent's place. A list with one entry can be written as that entry.",
        Keys(StackSettings),
    )
    yield Section(
        "Kit targets",
        'These keys of `[client]` and `[server]` are only for `kind = "kit"`, a stack on\n'
        "[the C kit](kit.md).",
        Keys(KitSettings),
    )
    yield Section(
        "Radios",
        "The keys of `[radio.vhf]` and `[radio.hf]`, which put a link on [radios](radios.md).\n"
        'A key marked "each" takes one value for both radios, or `{ aircraft = …, ground = … }`.',
        Keys(RadioTable),
    )


def _links() -> Iterator[Section]:
    every = (VhfLink, HfLink, PacketLink, SatelliteLink, IridiumLink, LdacsLink)
    yield Section(
        "Every link",
        "Link settings go in a bench file's `[link.NAME]` table, in `--link-option KEY=VALUE`, in\n"
        "`Use Link`, and in campaigns and scenarios. The defaults here are those of deployed\n"
        "equipment in quiet conditions, and the other [presets](links.md) change some of them.",
        Keys(LinkSettings, defaults=_of_links(*every)),
    )
    yield Section(
        "Radio links",
        "Both `vhf` and `hf` have these keys. Only `hf` has fading, and its `channel` can be\n"
        f"{either(f'`{each}`' for each in HfLink.channels)}.",
        Keys(RadioLink, LinkSettings, _of_links(VhfLink, HfLink), without=("delay_s",)),
    )
    yield Section(
        "The VHF link",
        "The further keys of `vhf`. [The VHF link](../design/vhf.md) explains them. The names N1,\n"
        "T1 and so on are the standard's, whose defaults and limits are unconfirmed.",
        Keys(VhfLink, RadioLink, _of_links(VhfLink)),
    )
    yield Section(
        "The HF link",
        "The further keys of `hf`. [The HF link](../design/hf.md) explains them.",
        Keys(HfLink, RadioLink, _of_links(HfLink)),
    )
    yield Section(
        "Packet links",
        "The further keys of `packet`, `satellite`, `iridium` and `ldacs`. The defaults are those\n"
        "of `packet`, and the other three have [rates and delays of their own](links.md).",
        Keys(PacketLink, LinkSettings, _of_links(PacketLink)),
    )


def _of_links(*kinds: Any) -> dict[str, dict[str, Any]]:
    """A link takes its defaults from the presets, so only an instance has them."""
    return {kind.name: dict(kind()) for kind in kinds}


def _profile() -> Iterator[Section]:
    yield Section(
        "Profiles",
        "A [profile](profiles.md) holds all the settings of a handshake but the link's. Its keys\n"
        "also go in `--dtls-option KEY=VALUE`, `Configure DTLS`, campaigns and scenarios.",
        Keys(Profile, ShortcutOptions, _NAMED_AFTER_ITS_FILE),
    )
    yield Section(
        "Shortcuts", "These keys of a profile shorten a handshake.", Keys(ShortcutOptions)
    )


def _policy() -> Iterator[Section]:
    yield Section(
        "Policies",
        "A policy says what a stack may offer and accept. Give it to `--policy`. What it leaves\n"
        "out is as in `fixtures/policies/default.toml`, which names the source of each default.",
        Keys(PolicyFile, defaults={"": dict.fromkeys(PolicyFile.model_fields) | {"version": 1}}),
    )
    default = tomllib.loads(DEFAULT_POLICY.read_text(encoding="utf-8"))
    for name, info in PolicyFile.model_fields.items():
        if isinstance(values := default[name], dict):
            model: Any = info.annotation
            keys = Keys(model, defaults={"": values | {"source": None}})
            yield Section(f"Policy on {name}", f"The keys of `[{name}]`.", keys)


def _campaign() -> Iterator[Section]:
    yield Section(
        "Campaigns",
        "A [campaign](../tasks/campaigns.md) runs every configuration of a matrix many times.",
        Keys(CampaignFile, defaults=_NAMED_AFTER_ITS_FILE),
    )
    yield Section("Cases", "A `[[case]]` may have these keys beside its axes.", Keys(matrix.Notes))
    yield Section(
        "Cases of airspaces",
        "With the axis `scenario`, a `[[case]]` may have these instead.",
        Keys(airspace_matrix.Notes),
    )
    yield Section(
        "Sealed messages",
        "These axes set a DTLS session against [sealed messages](../design/partition.md).",
        Keys(SealedAxes, defaults={"": {"sealed_suite": None}}),
    )


def _scenario() -> Iterator[Section]:
    yield Section(
        "Scenarios",
        "A [scenario](scenarios.md) says where aircraft fly and which ground stations they find.\n"
        "`aerorig airspace --option` overrides a key, as in `--option radio.busy_dbm=-98`.",
        Keys(scenario.ScenarioFile),
    )
    for title, name, model in (
        ("Sector", "[sector]", scenario.Sector),
        ("Routes", "[[route]]", scenario.RouteSettings),
        ("Ground stations", "[[station]]", scenario.StationSettings),
        ("VHF coverage", "[radio]", VhfCoverage),
        ("Handoff", "[handoff]", HandoffRules),
        ("Sessions", "[sessions]", SessionRules),
        ("Restart", "[restart]", scenario.RestartSettings),
    ):
        yield Section(title, f"The keys of `{name}`.", Keys(model))


def _traffic() -> Iterator[Section]:
    yield Section(
        "Traffic",
        "A [traffic file](scenarios.md) lists the transactions of each aircraft in a scenario.",
        Keys(traffic._File),
    )
    yield Section(
        "Transactions",
        "The keys of `[[transaction]]`. Give one of `per_hour`, `every_s`, `on_entry` and "
        "`follows`.",
        Keys(traffic.TransactionKind),
    )
    yield Section(
        "Budgets",
        "The keys of `[budget.NAME]`. The name can't be that of a shipped budget:\n"
        f"{either(f'`{each}`' for each in shipped_budgets())}.",
        Keys(Budget, defaults={"": {"title": None}}),
    )


def _catalogue() -> Iterator[Section]:
    yield Section(
        "Catalogues",
        "A catalogue lists the [requirements](../tasks/certification.md) that tests verify. Give\n"
        "it to `--requirements`. It can also be a CSV, xlsx or ReqIF file.",
        Keys(catalogue._File),
    )
    yield Section("Requirements", "The keys of `[[requirement]]`.", Keys(Entry))
