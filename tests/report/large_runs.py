"""Makes a large run cheaply, by repeating the events of a few real tests."""

import json

from tests.evidence.running import HEAD

SUITE = f"""{HEAD}
*** Test Cases ***
A Handshake Completes On VHF
    [Documentation]    The aircraft and the ground agree on a hybrid key.
    [Tags]    id:HANDSHAKE    req:HSK-001
    Use Link    vhf
    Complete Handshake
    Measurement Should Be At Most    link_s    60

A Sum Is Right
    [Tags]    id:SUM    req:ALG-001
    Should Be Equal    4    4

A Handshake Takes A Second
    [Tags]    id:SLOW    req:HSK-001
    Use Link    vhf
    Complete Handshake
    Measurement Should Be At Most    link_s    1

The Analyser Shows A Clean Spectrum
    [Tags]    id:SKIP    req:HSK-002
    Skip    no analyser is attached

A Probe Reads The Board's Current
    [Tags]    id:BENCH
    ${{probe}} =    Evaluate    threading.Thread(target=lambda: 1 / 0)
    Evaluate    ($probe.start(), $probe.join())
    Should Be Equal    4    4

A Long Name Is Accepted
    [Tags]    id:KNOWN    pr:PR-17
    Known Defect Should Break    PR-17    Should Be Equal    255    256
"""


def multiply(log, originals, into):
    """Write a log whose test T-n is a copy of the one that `originals[n - 1]` names."""
    events = [json.loads(line) for line in log.read_text().splitlines()]
    cases = {each["case"]["id"]: each for each in events if each["event"] == "test-planned"}
    before, bodies, body = [], {}, None
    for each in events:
        if each["event"] == "test-started":
            body = bodies[each["id"]] = []
        if each["event"] not in ("test-planned", "log-ended"):
            (before if body is None else body).append(each)
    copies, runs = [], 0
    for number, original in enumerate(originals, 1):
        name, planned = f"T-{number:04}", cases[original]
        suite = f"Suite {1 + number // 50}"
        before.append(planned | {"case": planned["case"] | {"id": name, "suite": suite}})
        for each in bodies[original]:
            runs += each["event"] == "run-started"
            changes = {"run": runs, "id": name, "test": name}
            copies.append(each | {key: new for key, new in changes.items() if each.get(key)})
    into.mkdir()
    lines = map(json.dumps, [*before, *copies, events[-1]])
    (into / log.name).write_text("".join(f"{line}\n" for line in lines))
    return into
