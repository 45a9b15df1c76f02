"""The wheel that `make wheel` built, in a new environment that knows nothing of the checkout."""

import json
import os
import subprocess
import zipfile

import pytest

from tests.install.manual import ROOT, example

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("wheel")]


@pytest.fixture(scope="module")
def wheel():
    (found,) = ROOT.glob("dist/aerorig-*.whl")
    return found


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("user") / "an environment"
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--system-site-packages", folder], check=True)
    install = [folder / "bin/pip", "install", "--quiet", "--no-compile", wheel, "pytest"]
    subprocess.run(install, check=True)
    return folder


@pytest.fixture
def user(environment, tmp_path):
    """Runs a program of the environment, not activated, with the checkout hidden."""

    def user(program, *arguments):
        hide = 'mount -t tmpfs none "$0" && exec "$@"'
        command = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", hide, ROOT]
        command += [environment / "bin" / program, *arguments]
        bare = {"PATH": os.defpath, "HOME": str(tmp_path)}
        done = subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return user


def test_it_holds_every_fixture_and_suite_as_a_file(wheel):
    with zipfile.ZipFile(wheel) as archive:
        for name, folder in (("fixtures", ROOT / "fixtures"), ("suites", ROOT / "tests/suites")):
            for file in folder.rglob("*.*"):
                if "__pycache__" not in file.parts:
                    held = archive.read(f"aerorig/data/{name}/{file.relative_to(folder)}")
                    assert held == file.read_bytes()


def test_it_installs_the_library_for_the_simulated_clock(user):
    ask = "from aerorig.targets.lockstep.fitness import hindrance_here; print(hindrance_here())"

    assert user("python", "-c", ask) == "None\n"


def test_the_regression_suite_passes_and_verifies(user):
    user("aerorig", "keygen", "--out", "lab")
    printed = user("aerorig", "run", "--seed", "1", "--sign-key", "lab", "--out", "out", "--json")

    assert {json.loads(line)["verdict"] for line in printed.splitlines()} == {"passed"}
    assert "VERIFIED" in user("aerorig", "verify", "out", "--key", "lab.pub")


def test_the_manuals_suite_runs_with_plain_robot(user, tmp_path):
    (tmp_path / "my tests").mkdir()
    (tmp_path / "my tests/mine.robot").write_text(
        example("tasks/suites.md", "robotframework", "Writing a test")
    )

    assert "1 test, 1 passed" in user("robot", "--variable", "AERORIG_SEED:7", "my tests")
    assert (tmp_path / "capture.pcapng").stat().st_size > 3000


def test_the_manuals_tests_run_with_pytest(user, tmp_path):
    (tmp_path / "test_mine.py").write_text(example("tasks/python.md", "python", "With pytest"))

    assert "2 passed" in user("pytest", "--aerorig-seed=7")
