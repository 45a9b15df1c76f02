*** Settings ***
Documentation       Seeds a fault for each check on a session that moves. It is a part of `self-test`.

Library             aerorig.keywords.Aerorig

Test Setup          Complete Handshake
Test Tags           self-test    req:RIG-002    about:rig    vhf


*** Test Cases ***
A Station That Is Out Of Range Takes No Handoff
    [Documentation]    At 0 dB no request arrives.
    [Tags]    id:SELF-M1
    Check Should Fail    Hand Off    snr_db=0

A Link That Is Out Of Range Takes No Session
    [Documentation]    At 0 dB no request arrives.
    [Tags]    id:SELF-M2
    Check Should Fail    Move To Link    vhf    snr_db=0

A Message Takes The Time Of The New Link
    [Documentation]    It would have been in time on the link of the handshake.
    [Tags]    id:SELF-M3
    Move To Link    packet    delay_s=10
    Check Should Fail    Send Message    server    size=70    within_s=8

A Message Meets The New Channel
    [Documentation]    It would have arrived on the channel of the handshake.
    [Tags]    id:SELF-M4
    Change Channel    snr_db=0
    Check Should Fail    Send Message    server    size=70
