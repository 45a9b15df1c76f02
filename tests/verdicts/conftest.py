import itertools

import pytest

from tests.verdicts.outputs import HEAD, run


@pytest.fixture
def judge(tmp_path, monkeypatch):
    """Runs tests given as text. Each starts on the packet link, unless `settings` say otherwise."""
    monkeypatch.chdir(tmp_path)
    numbers = itertools.count()

    def judge(tests, *options, settings="Test Setup    Use Link    packet"):
        (tmp_path / "mine.robot").write_text(f"{HEAD}{settings}\n*** Test Cases ***\n{tests}")
        return run(tmp_path / f"out-{next(numbers)}", "mine.robot", "--seed", 1, *options)

    return judge
