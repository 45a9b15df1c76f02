*** Settings ***
Documentation       Seeds a fault for the check on replayed early data. It is a part of `self-test`.

Library             aerorig.keywords.Aerorig

Test Tags           self-test    req:RIG-002    about:rig    vhf


*** Test Cases ***
A Replay That Was Dropped Is Not Taken For One That Was Accepted
    [Documentation]    Ordinary data is protected against replay.
    [Tags]    id:SELF-E1
    Complete Handshake
    Replay Datagram    application data    sender=client
    Check Should Fail    Message Should Have Been Accepted Twice    server
