*** Settings ***
Documentation       A first message that travels with the hello, and the replay that it is open to. The
...                 OpenSSL agent has no early data, so run this with `--bench wolfssl`, or on another
...                 kit target that has it.

Library             aerorig.keywords.Aerorig

Test Setup          Configure DTLS    kex=P-384    reconnect=resume    stored_sessions=true    early_data=true
Test Tags           early-data    req:SHO-005    vhf    dtls1.3


*** Test Cases ***
The First Message Arrives Before The Handshake Ends
    [Documentation]    Its key comes from the ticket alone, so it has no forward secrecy.
    [Tags]    id:EARLY-01
    Complete Handshake
    Handshake Should Have Been    resumed    stored session    early data
    Forward Secrecy Should Be    false

The Same Server Refuses Replayed Early Data
    [Documentation]    It answers the hello, but takes early data only once for each ticket (RFC 8446, 8.1).
    [Tags]    id:EARLY-02
    Complete Handshake
    Replay Early Data    to=the same server
    Faults Should Have Happened
    Datagram Should Have Arrived    ServerHello    after=handshake
    Each Message Should Have Been Accepted Once

A Second Server Accepts Replayed Early Data
    [Documentation]    This is what early data gives up, and no fault of the stack's: a server that has the
    ...    sessions, but has not heard that the ticket was used, delivers the message again.
    [Tags]    id:EARLY-03
    Complete Handshake
    Replay Early Data    to=a second server
    Faults Should Have Happened
    Message Should Have Been Accepted Twice    server
