"""Keywords that start, replace, break and examine the targets' crypto partitions."""

from typing import Any, Literal

from robot.utils import DotDict

from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.settings import validate
from aerorig.events import AlgorithmUsed, BenchDescribed
from aerorig.events.plan import AlgorithmUse
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.protocols.sealed.linkage import signs_of_cryptography
from aerorig.protocols.sealed.module import Module
from aerorig.protocols.sealed.suites import PartitionSettings
from aerorig.targets.supervisor import Ending, Role, Signal

_MOST_PAIRS = 4
_REFUSED = b"\x01\x02"
_LONGEST_REQUEST_BYTES = 1 << 16


class PartitionKeywords(Keywords):
    @rig_keyword
    def start_applications(self, pairs: int = 1) -> None:
        """Starts ``pairs`` senders and as many receivers on each side, with no partition yet.

        They are numbered from 1, and a sender writes to the other side's receiver of its number.
        """
        if not 1 <= pairs <= _MOST_PAIRS:
            raise UsageError(f"a side has 1 to {_MOST_PAIRS} pairs of applications, not {pairs}")
        context, scope = self.context, self.context.scope
        scope.modules = {s: Module(context.bench, s, context.run.log, pairs) for s in SIDES}
        scope.sealed = scope.opening = None
        targets = {side: module.supervisor.describe() for side, module in scope.modules.items()}
        context.run.log.write(BenchDescribed(bench=targets))

    @rig_keyword
    def load_partition(self, suite: str, /, *, side: Side | None = None, **settings: Any) -> None:
        """Puts a new partition on both sides, or on ``side``. The applications run on.

        ``settings`` are ``mode`` (``auth`` or ``base``), ``heap_bytes``, ``stack_bytes`` and
        ``time_limit_s``. Each application gets a new key when it next needs one.

        | `Load Partition` | X25519MLKEM768MLDSA |
        | `Load Partition` | X25519              | side=server | mode=base |
        """
        chosen = validate(PartitionSettings, {"suite": suite, **settings}, "the partition")
        run, seed = self.context.run, self.context.next_seed()
        for module in map(self.context.module, [side] if side else SIDES):
            state = module.load(chosen, None if run.for_credit else seed)
            if state.libraries:
                use = AlgorithmUse(
                    name=f"HPKE {chosen.suite}",
                    kind="kex",
                    post_quantum=module.suite.level is not None,
                    level=module.suite.level,
                    oid=None,
                    library=state.libraries,
                )
                run.log.write(AlgorithmUsed(algorithm=use))

    @rig_keyword
    def end_partition(self, side: Side) -> None:
        """Ends that side's partition in the ordinary way."""
        self.context.module(side).unload()

    @rig_keyword
    def signal_partition(self, side: Side, signal: Signal) -> None:
        """Sends that side's partition a signal.

        ``SEGV`` and ``ABRT`` crash it, ``TERM`` and ``KILL`` end it, and ``STOP`` hangs it.
        """
        self.context.module(side).signal(signal)

    @rig_keyword
    def kill_application(self, side: Side, role: Role, pair: int = 1) -> None:
        """Kills that side's ``sender`` or ``receiver`` of that number."""
        module = self.context.module(side)
        module.supervisor.signal("KILL", module.application(role, pair).number)

    @rig_keyword
    def get_partition(self, side: Side) -> dict[str, Any]:
        """Returns the partition's ``pid``, ``libraries`` and ``ending``, which is None while it
        runs."""
        state: dict[str, Any] = DotDict(self.context.module(side).state.model_dump())
        return state

    @rig_keyword
    def get_public_key(self, side: Side, role: Role, pair: int = 1) -> str:
        """Has an application call ``setup``, and returns its public key in hexadecimal."""
        application = self.context.module(side).application(role, pair)
        application.forget_key()
        with self.context.answered("setup"):
            return application.key.hex()

    @rig_keyword
    def applications_should_be_unchanged(self) -> None:
        """Each is the process that `Start Applications` began, and its file has the same hash.

        The hash is computed on the target, and must also be that of the PC's copy.
        """
        for module in map(self.context.module, SIDES):
            states = module.supervisor.status().applications
            for application, was, now in zip(
                module.applications, module.started, states, strict=True
            ):
                pid, built = now.pid if now.running else None, module.supervisor.sha256[now.role]
                self.context.equal(f"The process of {application}", pid, was.pid)
                same = now.sha256 == was.sha256 == built
                self.context.check(
                    f"The SHA-256 of {application}", now.sha256, "equal to", built, same
                )

    @rig_keyword
    def program_should_link_no_cryptography(
        self, program: Literal["sender", "receiver", "partition"]
    ) -> None:
        """On both sides it is static, and holds no constant or label of the usual algorithms.

        The same search must find some in the partition, or it would show nothing.
        """
        for module in map(self.context.module, SIDES):
            files = module.supervisor.files
            control = len(signs_of_cryptography(files["partition"]))
            name = f"The number of signs of cryptography in {files['partition'].name}"
            self.context.some(name, control)
            signs = signs_of_cryptography(files[program])
            name = f"The list of signs of cryptography in {files[program].name}"
            self.context.check(name, signs, "equal to", [], not signs)

    @rig_keyword
    def partition_should_have_ended(self, side: Side, cause: Ending) -> None:
        """That side's partition has ended, and for this cause."""
        ending = self.context.module(side).state.ending
        name = f"The ending of the {side}'s partition"
        self.context.equal(name, ending, cause, of=side)

    @rig_keyword
    def partition_should_have_wiped_its_memory(self, side: Side) -> None:
        """As it ended, it found data in its heap and stack, and only zeros after wiping them."""
        state = self.context.module(side).state
        held, left = state.held_bytes, state.left_bytes
        self.context.check(
            "Its data before the wipe", held, "at least", 1, bool(held), "bytes", of=side
        )
        self.context.equal("Its data after the wipe", left, 0, of=side, unit="bytes")

    @rig_keyword
    def request_should_be_refused(
        self, side: Side, digits: str, reason: str, *, zeros: int = 0, pair: int = 1
    ) -> None:
        """Puts bytes on a sender's port, and the partition refuses them with ``reason``.

        They are ``digits`` in hexadecimal, and then ``zeros`` more.

        | `Request Should Be Refused` | client | 01 7F | no such call |
        """
        if not 0 <= zeros <= _LONGEST_REQUEST_BYTES:
            raise UsageError(f"zeros should be 0 to {_LONGEST_REQUEST_BYTES}, not {zeros}")
        try:
            request = bytes.fromhex(digits) + bytes(zeros)
        except ValueError:
            raise UsageError(f"{digits!r} is not pairs of hexadecimal digits") from None
        module = self.context.module(side)
        reply = module.supervisor.inject(module.application("sender", pair).number, request)
        refusal = reply.removeprefix(_REFUSED).decode() if reply.startswith(_REFUSED) else None
        holds = refusal is not None and reason in refusal
        self.context.check("The refusal", refusal, "a text containing", reason, holds, of=side)
