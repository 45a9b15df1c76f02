from aerorig.links.fcs import fcs


def test_the_catalogue_check_value_goes_low_octet_first():
    assert fcs(b"123456789") == bytes.fromhex("6e90")


def test_an_avlc_frame():
    assert fcs(bytes.fromhex("0412166a b0f4d8f7 03 48697eff")) == bytes.fromhex("88fb")
