*** Settings ***
Documentation       Runs the rig on files with a seeded false pass, and shows that none passes.

Library             aerorig.keywords.Aerorig
Library             aerorig.keywords.SeededRuns

Test Tags           self-test    req:RIG-002    req:RIG-004    about:rig


*** Test Cases ***
A Sound Test Still Passes
    [Documentation]    The control for the seeded suite, whose other tests each have one fault.
    [Tags]    id:SELF-V1
    Seeded Test Should End As    SOUND    passed

A Test That Proves Nothing Fails
    [Documentation]    It makes no check, or its pass criterion never runs.
    [Tags]    id:SELF-V2
    Seeded Test Should End As    NO-CHECK    failed    made no check
    Seeded Test Should End As    PASSES-EARLY    failed    never ran
    Seeded Test Should End As    BRANCHES-PAST    failed    never ran

A Test Under Other Conditions Than It States Does Not Pass
    [Documentation]    Its name, its tag or its procedure states a link or version that it isn't on.
    [Tags]    id:SELF-V3
    Seeded Test Should End As    MISNAMED    failed    the hf link
    Seeded Test Should End As    CONFLICT-1.2    input error    on:1.2
    Seeded Test Should End As    OLD-SESSION    input error    the test now names

Nothing Takes A Failure Back
    [Documentation]    A teardown, a tag, a keyword that catches errors and a fatal error each try.
    [Tags]    id:SELF-V4
    Seeded Test Should End As    TEARDOWN-SKIPS    failed    broken
    Seeded Test Should End As    TAG-SKIPS    failed    broken
    Seeded Test Should End As    SWALLOWS    failed    link_s
    Seeded Test Should End As    FATAL    failed    broken

What Never Happened Shows Nothing
    [Documentation]    A fault finds no datagram, and the rig's client has no hello to send.
    [Tags]    id:SELF-V5
    Seeded Test Should End As    IDLE-FAULT    failed    never happened
    Seeded Test Should End As    NO-HELLO    failed    sent nothing

A Crash Is A Failure That No Retry Mends
    [Documentation]    The user's client dies of a signal.
    [Tags]    id:SELF-V6
    ${run} =    Seeded Run    crash.robot    --bench    crashing.toml    --retries    1
    Should Be Equal    ${run.tests.CRASH.verdict}    failed
    Should Be Equal As Integers    ${run.code}    1

A Run With A Skip Is Incomplete
    [Documentation]    The same run passes once the bench file waives that test.
    [Tags]    id:SELF-V7
    ${run} =    Seeded Run    skips.robot
    Should Be Equal    ${run.verdict}    incomplete
    Should Be Equal As Integers    ${run.code}    1
    Should Be True    ${run.junit_failures} > 0
    ${run} =    Seeded Run    skips.robot    --bench    waiving.toml
    Should Be Equal    ${run.tests.SKIPS.verdict}    waived
    Should Be Equal As Integers    ${run.code}    0

A Shipped Test Earns No Requirement By Its Id Alone
    [Documentation]    The user's SEC-001 is about something else, and CMU-1 is mapped to the test.
    [Tags]    id:SELF-V8
    ${run} =    Seeded Run    smoke    --include    id:SMOKE-04    --requirements    needs.toml
    Should Be Equal    ${run.requirements}[SEC-001]    no test
    Should Be Equal    ${run.requirements}[CMU-1]    passed

A Bundle That Was Sealed Again Is Not Trusted
    [Documentation]    Somebody changes the verdict, and signs with a key of their own.
    [Tags]    id:SELF-V9
    ${run} =    Seeded Run    skips.robot
    Command Should Exit With    0    verify    ${run.folder}
    ${forged} =    Forge A Pass    ${run.folder}
    Command Should Exit With    1    verify    ${forged}
    Command Should Exit With    2    replay    ${forged}

A Comparison That Can't Judge Is No All-Clear
    [Documentation]    One handshake is slower from another seed. Then a test fails for another cause.
    [Tags]    id:SELF-V10
    ${one} =    Seeded Run    timed.robot    --seed    1
    ${other} =    Seeded Run    timed.robot    --seed    2
    Command Should Exit With    0    compare    ${one.folder}    ${one.folder}
    ${forth} =    Run Aerorig    compare    ${one.folder}    ${other.folder}    --tolerance    0.01
    ${back} =    Run Aerorig    compare    ${other.folder}    ${one.folder}    --tolerance    0.01
    Should Be Equal As Integers    ${{ max($forth.code, $back.code) }}    1
    ${refused} =    Seeded Run    crash.robot
    ${crashed} =    Seeded Run    crash.robot    --bench    crashing.toml    --retries    1
    Command Should Exit With    1    compare    ${refused.folder}    ${crashed.folder}

A Campaign In Which Nothing Completed Fails
    [Documentation]    Noise keeps the link from coming up.
    [Tags]    id:SELF-V11
    Command Should Exit With    1    campaign    deaf.toml    --workers    1


*** Keywords ***
Seeded Test Should End As
    [Documentation]    That test of the seeded suite has this verdict, with these words in its message.
    [Arguments]    ${id}    ${verdict}    ${words}=${EMPTY}
    ${run} =    Seeded Run    verdicts.robot
    Should Be Equal    ${run.tests}[${id}][verdict]    ${verdict}
    Should Contain    ${run.tests}[${id}][message]    ${words}

Command Should Exit With
    [Documentation]    Runs `aerorig` beside the seeded files.
    [Arguments]    ${code}    @{arguments}
    ${done} =    Run Aerorig    @{arguments}
    Should Be Equal As Integers    ${done.code}    ${code}    ${done.output}
