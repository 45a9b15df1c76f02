"""The partition against implementations that share no code with it."""

from dataclasses import replace

import pytest

from aerorig.protocols.sealed.suites import PartitionSettings
from aerorig.scenarios.studies.varner2025 import WITH_FULL_COMBINER
from tests.protocols.sealed import reference
from tests.protocols.sealed.ports import REFUSED, Ports, request

every_suite = pytest.mark.parametrize("suite", reference.SUITES)
both_modes = pytest.mark.parametrize("mode", ["base", "auth"])
signing_suites = pytest.mark.parametrize("suite", ["X25519MLKEM768MLDSA", "X448MLKEM1024MLDSA"])


def check_both_directions(supervisor, suite, mode):
    ports, other = Ports(supervisor, suite, mode), reference.SUITES[suite]
    ours, theirs, auth = ports.setup(), other.generate(), mode == "auth"
    for plaintext in (b"", b"REQUEST CLIMB TO FL350", bytes(range(256)) * 16):
        sealed = ports.seal(theirs.public, plaintext)
        assert other.open(theirs, ours if auth else None, sealed) == plaintext
        sealed = other.seal(theirs if auth else None, ours, plaintext)
        assert ports.open(theirs.public, sealed) == plaintext


@every_suite
@both_modes
def test_each_opens_what_the_other_seals(supervisor, suite, mode):
    check_both_directions(supervisor, suite, mode)


@pytest.mark.parametrize("suite", list(reference.SUITES)[1:])
def test_the_other_combiner_or_another_id_would_be_noticed(supervisor, suite):
    ports, right = Ports(supervisor, suite), reference.SUITES[suite]
    ours, theirs = ports.setup(), right.generate()

    for wrong in (replace(right, full=not right.full), replace(right, kem_id=0x0020)):
        assert ports.open(theirs.public, wrong.seal(theirs, ours, b"WILCO")) is None


@pytest.mark.parametrize(("suite", "twin"), WITH_FULL_COMBINER.items())
def test_a_twin_differs_in_its_combiner_and_its_label_alone(supervisor, suite, twin):
    ports, other = Ports(supervisor, suite), replace(reference.SUITES[suite], name=twin, full=True)
    supervisor.load(None, **PartitionSettings(suite=suite).model_dump() | {"suite": twin})
    ours, theirs = ports.setup(), other.generate()

    assert other.open(theirs, ours, ports.seal(theirs.public, b"WILCO")) == b"WILCO"
    assert ports.open(theirs.public, other.seal(theirs, ours, b"WILCO")) == b"WILCO"
    assert ports.open(theirs.public, replace(other, full=False).seal(theirs, ours, b"NO")) is None


@signing_suites
def test_a_forger_with_the_stolen_classical_secret_gets_nothing_opened(supervisor, suite):
    ports, other = Ports(supervisor, suite), reference.SUITES[suite]
    ours, victim = ports.setup(), other.generate()
    forger = replace(victim, signing=other.generate().signing)

    assert ports.open(victim.public, other.seal(victim, ours, b"DESCEND")) == b"DESCEND"
    assert ports.open(victim.public, other.seal(forger, ours, b"DESCEND")) is None


@every_suite
def test_a_point_of_low_order_is_not_used(supervisor, suite):
    ports, point_bytes = Ports(supervisor, suite), 56 if "448" in suite else 32
    key = ports.setup()
    sealed, weak = ports.seal(key, b"WILCO"), bytes(point_bytes) + key[point_bytes:]

    assert ports.call(request(2, weak, b"WILCO"))[0] == REFUSED
    assert ports.open(weak, sealed) is None
    assert ports.open(key, bytes(point_bytes) + sealed[point_bytes:]) is None
    assert ports.open(key, sealed) == b"WILCO"


@every_suite
def test_a_seed_fixes_keys_and_messages_and_none_repeats_otherwise(supervisor, suite):
    def session(seed):
        ports = Ports(supervisor, suite, seed=seed)
        key = ports.setup()
        return key, ports.seal(key, b"WILCO"), ports.seal(key, b"WILCO")

    first, others = session(7), [*session(8), *session(None), *session(None)]

    assert session(7) == first
    assert len({*first, *others}) == 12
