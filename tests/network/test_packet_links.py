import pytest

from aerorig.core.errors import UsageError


def test_time_on_an_ideal_link_is_the_bytes_and_four_delays(handshake):
    result = handshake("packet", {"rate": 10_000, "delay_s": 0.25})
    sending_s = 8 * (result.total_bytes + result.header_bytes) / 10_000

    assert (result.ok, result.mode, result.channel, result.setup_s) == (
        True,
        "packet-model",
        None,
        0,
    )
    assert result.link_s == pytest.approx(sending_s + 4 * 0.25, abs=1e-5)
    parts = (result.sending_s, result.resending_s, result.waiting_s)
    assert parts == pytest.approx((sending_s, 0, 1.0), abs=1e-5)


@pytest.mark.parametrize("link", ["satellite", "iridium", "ldacs"])
def test_presets_resend_nothing(handshake, link):
    result = handshake(link, cert="ML-DSA-65")

    assert (result.error, result.link, result.retransmitted_bytes) == (None, link, 0)


@pytest.mark.parametrize("link", ["packet", "vhf"])
def test_random_loss_is_counted_and_its_cost_is_put_down_to_resends(handshake, link):
    results = [handshake(link, {"loss": 0.2}, seed=seed) for seed in range(16)]

    assert all(result.ok for result in results)
    assert {result.datagrams_lost > 0 for result in results} == {True, False}
    for result in results:
        assert (result.resending_s > 0.9) == (result.datagrams_lost > 0)
        parts_s = result.sending_s + result.resending_s + result.waiting_s
        assert parts_s == pytest.approx(result.link_s, abs=1e-5)


def test_reordered_fragments_complete(handshake):
    result = handshake("packet", {"reorder": 0.5}, mtu=300)

    assert result.error is None


def test_runs_too_short_for_the_loss_are_refused(prepare):
    with pytest.raises(UsageError, match="needs a loss_run of 3 or more"):
        prepare("packet", {"loss": 0.75, "loss_run": 2})
