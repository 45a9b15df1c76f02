*** Settings ***
Documentation       What both parts of the `faults` suite use.

Library             aerorig.keywords.Aerorig


*** Variables ***
# Thirteen timeouts of 60 s on VHF, and on HF of four times a timer of at most 200 s.
&{RETRIES_END_IN_S}     vhf=780    hf=10400


*** Keywords ***
Handshake Should Complete Despite The Faults
    [Documentation]    The faults happen and draw no alert, and data crosses both ways. Then clears them.
    Complete Handshake
    Faults Should Have Happened
    No Alert Should Have Been Sent
    Clear Faults

Messages Should Cross Both Ways
    [Documentation]    A request and its answer.
    Send Message    client    REQUEST CLIMB TO FL350
    Send Message    server    CLIMB TO AND MAINTAIN FL350

Session Should Outlive Every Timer
    [Documentation]    After the last resend, the faults have happened and the session still works.
    Let Every Timer Run Out
    Faults Should Have Happened
    Messages Should Cross Both Ways

Reconnection Should Succeed
    [Documentation]    Both sides start afresh, with the same certificates.
    Attempt Reconnection
    Handshake Should Have Succeeded

Agents Should Have Given Up
    [Documentation]    Between two agents the failure has this name, and comes no later than the last retry.
    [Arguments]    ${reason}
    Faults Should Have Happened
    Only For The Agent    both    Handshake Should Have Failed    ${reason}
    Only For The Agent    both    Handshake Should Have Ended Within    ${RETRIES_END_IN_S}[${LINK}]
    Only For The Agent    both    No Application Data Should Have Crossed The Link
