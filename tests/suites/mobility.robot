*** Settings ***
Documentation       A session carries on through handoffs, moves and changes of its channel.

Library             aerorig.keywords.Aerorig

Test Setup          Use Link    vhf    snr_db=25
Test Tags           mobility    about:client    about:server


*** Test Cases ***
Session Carries On After A Handoff On VHF
    [Documentation]    The new ground station is weaker than the old one.
    [Tags]    id:MOB-01    req:MOB-001    on:1.2    on:1.3
    Complete Handshake
    Hand Off    snr_db=20
    Messages Should Cross Within    8

Session Moves From VHF To HF And Back
    [Documentation]    On HF at 300 bit/s a message is held to RCP 400, and on VHF to 8 s again.
    [Tags]    id:MOB-02    req:MOB-002
    Complete Handshake
    Move To Link    hf    rate=300
    Messages Should Cross Within    130
    Move To Link    vhf
    Messages Should Cross Within    8

Keys Are Updated After A Move To A Satellite Link
    [Documentation]    The session that came from VHF still answers on its new link.
    [Tags]    id:MOB-03    req:MOB-002
    Configure DTLS    dtls=1.3
    Complete Handshake
    Move To Link    satellite
    Messages Should Cross Within    8
    Update Keys    client
    Messages Should Cross Within    8
    Keys Should Have Been Updated    client

Session Outlasts A Minute Out Of Range
    [Documentation]    Nothing is sent while the signal is gone, so the link stays up too.
    [Tags]    id:MOB-04    req:MOB-003
    Complete Handshake
    Let Time Pass    5
    Change Channel    snr_db=0
    Let Time Pass    60
    Change Channel    snr_db=25
    Messages Should Cross Within    8


*** Keywords ***
Messages Should Cross Within
    [Documentation]    Sends a controller's message up, and a pilot's answer down.
    [Arguments]    ${seconds}
    Send Message    server    size=70    within_s=${seconds}
    Send Message    client    size=20    within_s=${seconds}
