import pytest

from aerorig.core.errors import UsageError

POST_QUANTUM = {"kex": "X25519MLKEM768", "cert": "ML-DSA-65"}


@pytest.mark.parametrize("rate", [300, 600, 1200, 1800, "adaptive"])
@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_with_the_links_timer_nothing_is_resent_on_hf(handshake, rate, dtls):
    result = handshake("hf", {"rate": rate}, dtls=dtls, kex="ML-KEM-512", cookie=True, ticket=True)

    assert result.ok, result.error
    assert (result.retransmitted_bytes, result.timer_expiries, result.frames_resent) == (0, 0, 0)


def test_the_links_timer_follows_the_flights_and_the_link(prepare):
    prepared = prepare(), prepare(**POST_QUANTUM), prepare("hf", **POST_QUANTUM)
    small, large, slow = (each.session.stage for each in prepared)

    for side in ("client", "server"):
        assert 1 < small.timers_s[side] < large.timers_s[side] < slow.timers_s[side]


def test_the_stock_timer_wastes_vhf_and_the_result_says_so(handshake):
    fitted, stock = (handshake(timer=timer, **POST_QUANTUM) for timer in ("link", "stock"))

    assert (stock.ok, stock.timer, stock.client_timer_s) == (True, "stock", None)
    assert stock.retransmitted_bytes > fitted.server_bytes
    assert stock.link_s > 1.5 * fitted.link_s
    assert "stock timer" in stock.warnings[0]


def test_the_stock_timer_fails_at_300_bits_and_the_error_says_so(handshake):
    result = handshake("hf", {"rate": 300}, timer="stock", **POST_QUANTUM)

    assert not result.ok
    assert result.early_timer_expiries >= 13
    assert "OpenSSL's stock timer" in result.error


def test_a_flight_that_no_timer_can_cover_is_refused_beforehand(prepare):
    with pytest.raises(UsageError, match=r"flight of [\d,]+ bytes .* at most 4,294 s"):
        prepare("hf", dtls="1.2", kex="Classic-McEliece-6688128")
