import pytest

from aerorig.cli.commands import COMMANDS, load


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_loads_under_its_name(name):
    command = load(name)
    assert (command.name, bool(command.help)) == (name, True)


def test_the_list_of_commands_is_whole(aerorig):
    listing = aerorig("--help").out
    assert all(entry.summary in listing for entry in COMMANDS.values())


def test_a_misspelt_command_gets_a_hint(aerorig):
    done = aerorig("handshak")
    assert (done.code, "Did you mean 'handshake'?" in done.err) == (2, True)
