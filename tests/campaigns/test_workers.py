from aerorig.bench.bench import Bench
from aerorig.campaigns.workers import Job, batches
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import load_profile
from aerorig.scenarios.handshake import Handshake

MEASURED = ("cpu_s", "peak_", "total_s", "wait_s")


def jobs_of(bench, *cases):
    profile = load_profile("hamel2023")
    return [
        Job(
            n, 1, Configuration(bench.file.link.choose(link, {}), profile.amended({"kex": k}), seed)
        )
        for n, (link, k, seed) in enumerate(cases)
    ]


def measure(bench, job):
    return Handshake(bench, EventLog(), job.configuration).measure().model_dump()


def test_only_neighbours_with_one_profile_and_seed_share_a_batch(bench):
    same = [("vhf", "X25519", 1), ("hf", "X25519", 1)] * 3
    jobs = jobs_of(bench, *same, ("hf", "X25519", 2), ("hf", "P-256", 2))

    cells = [[job.cell for job in batch] for batch in batches(jobs)]

    assert cells == [[0, 1, 2, 3], [4, 5], [6], [7]]


def test_a_run_after_one_with_its_profile_and_seed_equals_a_run_on_a_new_bench(bench):
    jobs = jobs_of(bench, ("hf", "Kyber512", 1), ("vhf", "Kyber512", 1))
    _, after = (measure(bench, job) for job in jobs)
    with Bench(bench.file) as new:
        alone = measure(new, jobs[1])

    assert after["ok"]
    assert after["client_cpu_s"] > 0
    assert [k for k in alone if after[k] != alone[k] and not any(m in k for m in MEASURED)] == []
