import os
import subprocess
import time

from aerorig.targets.cpu_waits import CpuWaits


def test_children_that_share_one_cpu_wait_for_each_other():
    """Of two busy processes on one CPU, one or both are waiting at every moment."""
    busy = "(echo; while kill -0 $$; do :; done) 2>/dev/null &"
    core = str(min(os.sched_getaffinity(0)))
    command = ["taskset", "-c", core, "sh", "-c", f"{busy} {busy} read _"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.read(2) == b"\n\n"
        waits, waited_s, limit_s = CpuWaits(parent.pid), 0.0, time.monotonic() + 60
        while waited_s < 0.1 and time.monotonic() < limit_s:
            time.sleep(0.05)
            waited_s += waits.take_s()
    assert waited_s >= 0.1
