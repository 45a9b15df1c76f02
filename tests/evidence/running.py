from tests import forked

AERORIG = forked.AERORIG
HEAD = "*** Settings ***\nLibrary    aerorig.keywords.Aerorig\nLibrary    OperatingSystem\n"
MARKUP = "<script>document.title='run'</script>"

MIXED = f"""
*** Variables ***
${{LOGIN_PASSWORD}}    hunter2

*** Test Cases ***
Clear Message
    [Documentation]    Purpose {MARKUP}
    [Tags]    id:T-1    req:r-1
    Use Profile    old.toml
    Shake Within    16
    Send Message    client    REQUEST CLIMB TO FL350
    Be Quiet

Noise
    [Tags]    id:T-2    req:R-2    pr:PR-17
    Use Link    vhf    snr_db=10    carrier_offset_hz=300
    Complete Handshake

Too Slow
    [Tags]    id:T-3    req:R-9
    Shake Within    0.25

@SUM(A1) {MARKUP}
    [Tags]    id:T-4    req:R-4
    Skip    no such board

Left Out
    [Tags]    id:T-5    req:R-1    later
    Fail

Passes The Second Time
    [Tags]    id:T-6
    File Should Exist    tried
    [Teardown]    Touch    tried

Swallows A Failure
    Attempt Handshake
    Run Keyword And Ignore Error    DTLS Should Have Resent

Skips After Failing
    [Tags]    id:T-8    robot:skip-on-failure
    Fail    broken

Handles A Key
    [Tags]    id:T-9
    ${{key}} =    Evaluate    "-----BEGIN PRIVATE " + "KEY-----\\\\n" + "QUJD" * 99
    Log    ${{key}}
    Create Dictionary    user=root    password=hunter2
    Create File    ${{OUTPUT_DIR}}/left.pem    ${{key}}
    Should Not Be Empty    ${{key}}

*** Keywords ***
Shake Within
    [Arguments]    ${{limit}}
    Complete Handshake
    Measurement Should Be At Most    link_s    ${{limit}}
"""


def command(folder, *arguments):
    done = forked.run(folder, *arguments)
    assert "Traceback" not in done.stderr, done.stderr
    return done
