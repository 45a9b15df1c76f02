import pytest


def test_algorithms_lists_sizes_standing_and_versions(aerorig):
    rows = {row["name"]: row for row in aerorig("algorithms", "--json").lines}
    ml_kem = rows["ML-KEM-768"]

    assert (ml_kem["public_key_bytes"], ml_kem["output_bytes"], ml_kem["level"]) == (1184, 1088, 3)
    assert (ml_kem["standing"], rows["Kyber768"]["standing"]) == ("standard", "superseded")
    assert rows["Classic-McEliece-348864"]["dtls"] == ["1.2"]
    table = aerorig("algorithms").out
    assert all(name in table for name in (*rows, "SIKE"))


def test_speed_times_each_operation_beside_the_published_figure(aerorig):
    rows = aerorig("speed", "kyber512", "--seconds", 0.05, "--json").lines

    assert [row["operation"] for row in rows] == ["keygen", "encaps", "decaps"]
    assert all(row["iterations"] >= 1 and row["mean_us"] > 0 for row in rows)
    (thesis,) = rows[0]["published"]
    assert (thesis["source"], thesis["hardware"]) == ("Hamel 2023", "NXP P2020, 1.33 GHz")
    assert (thesis["mean_us"], thesis["population_stdev_us"]) == (3176.65, 14.10)
    assert "on Core i5-11300H" in aerorig("speed", "BIKE-L1", "--seconds", 0.01).out


def test_known_answers_name_their_sources(aerorig):
    done = aerorig("known-answers", "Falcon512", "P256_Kyber512", "--json")

    assert (done.code, [row["passed"] for row in done.lines]) == (0, [True, True])
    assert all(check["source"] for row in done.lines for check in row["checks"])


@pytest.mark.parametrize("command", ["algorithms", "speed", "known-answers"])
def test_an_absent_algorithm_says_why(aerorig, command):
    done = aerorig(command, "SIKEp434")

    assert (done.code, "SIKEp434 is absent: " in done.err) == (2, True)


def test_later_names_resolve_or_have_their_difference_explained(aerorig):
    (frodo,) = aerorig("algorithms", "p256_efrodo640aes", "--json").lines
    later, older = (aerorig("algorithms", name).err for name in ("p256_hqc1", "x25519_hqc128"))

    assert (frodo["name"], frodo["code_point"]) == ("P256_FrodoKEM-640-AES", 65025)
    assert "salted" in frodo["note"]
    assert ("August 2025" in later, "August 2025" in older) == (True, False)
