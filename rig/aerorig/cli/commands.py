"""The table of commands. Each is imported only when it is used, so that the rig starts quickly."""

import gc
from importlib import import_module
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup


class Entry(NamedTuple):
    home: str
    """A module of this package, and the function or the `Typer` in it."""
    summary: str


COMMANDS = {
    "run": Entry("run.run", "Run Robot Framework suites, and write the evidence."),
    "handshake": Entry("handshake.handshake", "Run one handshake, and show its timeline."),
    "analyse": Entry("analyse.analyse", "Judge the sessions in a capture."),
    "mutate": Entry("mutate.mutate", "Send a stack mutated datagrams."),
    "airspace": Entry("airspace.airspace", "Fly many aircraft on shared channels."),
    "traffic": Entry("traffic.traffic", "Derive a traffic file from logs of real traffic."),
    "bridge": Entry("bridge.bridge", "Carry any program's traffic over a link."),
    "certs": Entry("certs.certs", "Write test certificates and keys."),
    "campaign": Entry("campaign.campaign", "Run a matrix of configurations many times."),
    "algorithms": Entry("algorithms.algorithms", "List what a target supports."),
    "speed": Entry("speed.speed", "Time each algorithm's operations on a target."),
    "study": Entry("study.app", "Repeat a published table of single operations."),
    "known-answers": Entry(
        "known_answers.known_answers", "Check a target's algorithms against known answers."
    ),
    "init": Entry("init.init", "Write a commented bench file."),
    "doctor": Entry("doctor.doctor", "Check each part of a bench."),
    "keygen": Entry("keygen.keygen", "Make a key pair for signing evidence."),
    "verify": Entry("verify.verify", "Check that evidence is whole, unchanged and signed."),
    "countersign": Entry("verify.countersign", "Verify evidence, and add your signature."),
    "compare": Entry("compare.compare", "List what changed between two runs."),
    "replay": Entry("replay.replay", "Run a bundle again from its seed."),
    "report": Entry("report.report", "Derive a report again from its event log."),
    "modem": Entry("modem.app", "Use the VDL Mode 2 and HFDL modems on their own."),
    "partition": Entry("partition.app", "Seal messages in the crypto partition."),
}


def plain_typer(**settings: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, **settings
    )


class Commands(TyperGroup):
    """Lists every command from the table, and loads the one that is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, entry in COMMANDS.items():
            self.add_command(TyperCommand(name, help=entry.summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            self.add_command(load(args[0]))
        return super().resolve_command(ctx, args)


def load(name: str) -> Any:
    module, _, attribute = COMMANDS[name].home.partition(".")
    # Imports make objects that live for good, and searching them for garbage takes a third as long.
    gc.disable()
    try:
        found = getattr(import_module(f"{__package__}.{module}"), attribute)
    finally:
        gc.freeze()
        gc.enable()
    holder = plain_typer()
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name)
    else:
        holder.command(name)(found)
    return typer.main.get_group(holder).commands[name]
