"""Set-up must never take an old build, or another checkout's, for this one's."""

import os
import shutil
import subprocess

import pytest

from tests.install.manual import ROOT

SOURCES = "CMakeLists.txt pyproject.toml ci/constraints.txt flowgraphs/a.cc rig/preload/b.c"
PROGRAMS = ["", "-agent", "-partition", "-receiver", "-sender", "-supervisor"]
STAMPS = [".venv/.installed", ".venv/.partition"]
LIST = "build/sources.sha256"
LONG_AGO = 1_000_000


def drop_stale(folder):
    subprocess.run([ROOT / "ci/drop-stale"], cwd=folder, check=True)


def new_files(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {str(each.relative_to(folder)) for each in files if each.stat().st_mtime > LONG_AGO}


@pytest.fixture
def built(tmp_path):
    folder = tmp_path / "a checkout"
    programs = [f".venv/bin/aerorig{each}" for each in PROGRAMS]
    for name in (*SOURCES.split(), "target-agents/c d.rs", "build/native/x.o", *STAMPS, *programs):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch(0o755)
    drop_stale(folder)
    for each in folder.rglob("*"):
        os.utime(each, (LONG_AGO, LONG_AGO))
    return folder


def test_a_sound_build_is_left_alone(built):
    drop_stale(built)

    assert new_files(built) == set()
    assert all((built / stamp).exists() for stamp in STAMPS)


@pytest.mark.parametrize("name", ["flowgraphs/a.cc", "target-agents/c d.rs", "pyproject.toml"])
def test_a_changed_source_with_an_old_date_is_built_again(built, name):
    (built / name).write_text("changed")
    os.utime(built / name, (0, 0))
    drop_stale(built)

    assert new_files(built) == {name, LIST}


def test_a_deleted_source_is_noticed(built):
    (built / "flowgraphs/a.cc").unlink()
    drop_stale(built)

    assert new_files(built) == {LIST}


@pytest.mark.parametrize(
    ("program", "stamp"), [("aerorig-agent", STAMPS[0]), ("aerorig-sender", STAMPS[1])]
)
def test_a_missing_program_is_built_again(built, program, stamp):
    (built / ".venv/bin" / program).unlink()
    drop_stale(built)

    assert [each for each in STAMPS if not (built / each).exists()] == [stamp]


def test_a_copy_does_not_run_the_original(built, tmp_path):
    copy = shutil.copytree(built, tmp_path / "copy")
    drop_stale(copy)

    assert not (copy / ".venv/bin").exists()
    assert not (copy / "build/native").exists()
    assert (built / ".venv/bin/aerorig").exists()


def test_a_link_to_the_checkout_is_no_copy(built, tmp_path):
    (tmp_path / "link").symlink_to(built)
    subprocess.run(
        ["bash", "-c", 'cd link && "$0"', ROOT / "ci/drop-stale"], cwd=tmp_path, check=True
    )

    assert (built / ".venv/bin/aerorig").exists()
