import pytest

import aerorig
from tests.wolfssl.benches import with_openssl


@pytest.fixture(scope="module")
def wolfssl():
    with aerorig.open_bench("wolfssl", seed=1) as bench:
        yield bench


@pytest.fixture(scope="module", params=["client", "server"])
def mixed(request, tmp_path_factory):
    """wolfSSL is this side, and OpenSSL the other."""
    file = with_openssl(tmp_path_factory.mktemp("bench"), request.param)
    with aerorig.open_bench(file, seed=1) as bench:
        yield bench
