import pytest

COMMANDS = ["run", "handshake", "campaign networks", "doctor", "modem curve --waveform vdl2"]


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_say_how_to_reach_gnu_radio(aerorig, tmp_path_factory, monkeypatch, command):
    shadow = tmp_path_factory.mktemp("shadow")
    (shadow / "gnuradio.py").write_text("raise ModuleNotFoundError(\"No module named 'gnuradio'\")")
    monkeypatch.setenv("PYTHONPATH", str(shadow))
    done = aerorig(*command.split())

    assert done.code == 3
    assert "GNU Radio is out of reach" in done.err + done.out
    assert "--system-site-packages" in done.err + done.out
