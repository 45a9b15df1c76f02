"""The rig may be held up at any point while it looks at a program, and must still follow it."""

import sys
import time

from aerorig.targets.local_host import LocalHost
from aerorig.targets.lockstep import family
from aerorig.targets.lockstep.family import Family, Status

LATE_RECEIVER = """
import socket, threading, time
ends = socket.socketpair()
time.sleep(1)
threading.Thread(target=ends[0].recv, args=[1], daemon=True).start()
time.sleep(1)
print("waited 2 from 0", flush=True)
input()
"""


def test_a_wait_that_begins_just_before_a_look_is_known(run_as_client, monkeypatch):
    look = Family.look

    def late_look(self, *arguments):
        time.sleep(0.1)
        return look(self, *arguments)

    monkeypatch.setattr(Family, "look", late_look)
    waited = run_as_client(sys.executable, "-Sc", LATE_RECEIVER)
    assert (waited.clock, waited.changed) == ("simulated", False), waited.reason


def test_a_child_that_ends_during_a_look_has_woken_its_parent(tmp_path, monkeypatch):
    """The kernel adds a running process's CPU time only now and then, so that can't show it."""
    counted_ns, read_ns, objections = {}, family.cpu_time_ns, Family._objections

    def lagging_ns(pid):
        if Status.read(f"/proc/{pid}").state != "R":
            counted_ns[pid] = read_ns(pid)
        return counted_ns.get(pid, 0)

    def end_the_child_meanwhile(self, *arguments):
        shell.write(b"end\n")
        printed(b"working")
        return objections(self, *arguments)

    def printed(word):
        while word not in shell.read():
            time.sleep(0.005)

    script = "echo ready; read _; sh -c 'echo waiting; read _'; echo working; while :; do :; done"
    with LocalHost(tmp_path).run(["sh", "-c", script]) as shell:
        followed = Family(shell.group)
        printed(b"ready")
        while not followed.look(list):
            time.sleep(0.005)
        shell.write(b"start\n")
        printed(b"waiting")
        time.sleep(0.05)
        monkeypatch.setattr(family, "cpu_time_ns", lagging_ns)
        monkeypatch.setattr(Family, "_objections", end_the_child_meanwhile)
        assert followed.look(list) is None
