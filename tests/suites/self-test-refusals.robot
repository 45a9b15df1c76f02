*** Settings ***
Documentation       Seeds a fault for each check that judges a refusal. It is a part of `self-test`.

Library             aerorig.keywords.Aerorig

Test Setup          Use Link    packet
Test Tags           self-test    req:RIG-002    about:rig    packet


*** Test Cases ***
An Accepted Certificate Is No Refusal
    [Documentation]    The aircraft is told not to check the ground's name.
    [Tags]    id:SELF-R1
    Start Server    flaw=wrong-name
    Handshake Should Be Refused By    client
    Configure DTLS    check_server_name=false
    Check Should Fail    Handshake Should Be Refused By    client

The Peer's Refusal Is Not This Side's
    [Documentation]    The aircraft refuses the certificate, and the ground refuses nothing.
    [Tags]    id:SELF-R2
    Configure DTLS    dtls=1.2
    Start Server    flaw=expired
    Check Should Fail    Handshake Should Be Refused By    server

A Refusal For Another Cause Is Noticed
    [Documentation]    The agent names a cause, and it is not the one that the test has in mind.
    [Tags]    id:SELF-R3
    Start Server    flaw=expired
    Handshake Should Be Refused By    client    certificate_expired    has expired
    Check Should Fail    Handshake Should Be Refused By    client    unknown_ca
    Check Should Fail    Handshake Should Be Refused By    client    certificate_expired    hostname mismatch

A Session Is Noticed
    [Documentation]    The aircraft first lacks the ground's group, and then has it as its second choice.
    [Tags]    id:SELF-R4
    Start Client    kex=P-384
    Handshake Should Give No Session
    Check Should Fail    Each Message Should Have Been Accepted Once
    Start Client    kex=P-384,X25519MLKEM768
    Check Should Fail    Handshake Should Give No Session
    Each Message Should Have Been Accepted Once

An Offer That Was Never Made Is Not A Sound One
    [Documentation]    Noise keeps the link from coming up, so there is no hello to read.
    [Tags]    id:SELF-R5
    Complete Handshake
    No Broken Cipher Suite Should Have Been Offered
    Use Link    vhf    snr_db=0
    Attempt Handshake
    Handshake Should Have Failed    link set-up failed
    Check Should Fail    No Broken Cipher Suite Should Have Been Offered
