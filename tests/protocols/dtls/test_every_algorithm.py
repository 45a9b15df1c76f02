"""Every listed algorithm completes a handshake on VHF, in each version that can carry it."""

import pytest

from aerorig.targets.agent import Agent
from aerorig.targets.local import LocalTransport

SLOW_BYTES = 25_000
"""Keys and signatures past this take long on the air, and McEliece's long to make."""


def cases():
    agent = Agent("the agent", LocalTransport())
    algorithms = agent.catalogue.algorithms
    agent.close()
    for algorithm in algorithms:
        slow_signer = algorithm.name.endswith(("s-simple", "s", "-3072", "-4096", "-8192"))
        slow = slow_signer or algorithm.public_key_bytes + algorithm.output_bytes > SLOW_BYTES
        for dtls in algorithm.dtls:
            marks = [pytest.mark.long] if slow else []
            yield pytest.param(algorithm, dtls, id=f"{algorithm.name}-{dtls}", marks=marks)


@pytest.mark.parametrize(("algorithm", "dtls"), list(cases()))
def test_algorithm_completes(handshake, algorithm, dtls):
    if algorithm.kind == "kex":
        cert = "RSA-2048" if algorithm.name.startswith("ffdhe") else "ECDSA-P256"
        result = handshake(dtls=dtls, kex=algorithm.name, cert=cert)
        assert (result.kex, result.kex_library) == (algorithm.name, algorithm.library), result.error
    else:
        result = handshake(dtls=dtls, kex="X25519", cert=algorithm.name, mutual=True)
        assert result.cert == result.client_cert == algorithm.name, result.error

    assert (result.error, result.dtls, result.retransmitted_bytes) == (None, dtls, 0)
    assert result.total_bytes > algorithm.public_key_bytes + 0.8 * algorithm.output_bytes


def test_classic_mceliece_completes_over_vhf(handshake):
    result = handshake(profile="hamel2023", kex="Classic-McEliece-348864")

    assert (result.error, result.retransmitted_bytes) == (None, 0)
    assert result.server_bytes > 261_120
