*** Settings ***
Documentation       Seeds a fault for each check on TLS over TCP. It is a part of `self-test`.

Library             aerorig.keywords.Aerorig

Test Setup          Configure TLS
Test Tags           self-test    req:RIG-002    about:rig    about:agent    about:tls


*** Test Cases ***
A Long Path Makes TCP Resend
    [Documentation]    The first SYN times out after 1 s, before its answer can have come.
    [Tags]    id:SELF-T1
    Use Link    packet    delay_s=1
    Complete Handshake
    Check Should Fail    TCP Should Not Have Resent
    Check Should Fail    Round Trips Should Be    2
    Check Should Fail    Negotiated Algorithms Should Be    dtls=1.3

A Refusal On A Short Path Needs No Resend
    [Documentation]    Nothing is lost, and every answer is in time.
    [Tags]    id:SELF-T2
    Use Link    packet    delay_s=0.2
    Start Server    flaw=expired
    Attempt Handshake
    Handshake Should Have Failed    certificate has expired
    Check Should Fail    TCP Should Have Resent
