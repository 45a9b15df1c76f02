*** Settings ***
Documentation       Restarts and key updates. It is a part of `faults`.
...
...                 In a test on both roles, \${SIDE} is the one that is judged, and \${PEER} the other.

Resource            faults.resource

Test Tags           faults    on:vhf    on:hf    on:1.2    on:1.3


*** Variables ***
# Where the DTLS versions differ.
&{AFTER_AIRCRAFT}       1.2=bad signature    1.3=read timeout expired
&{AFTER_GROUND}         1.2=bad change cipher spec    1.3=read timeout expired


*** Test Cases ***
Ground Restarts During A Session
    [Documentation]    It takes no data of the old session, and a new handshake succeeds.
    [Tags]    id:FAULT-21    req:FLT-011    restart    about:server
    Complete Handshake
    Restart    server
    Faults Should Have Happened
    Message Should Not Get Through    client    REQUEST CLIMB TO FL350
    Only For The Agent    server    Fault Should Have Met Silence From    server
    Restart    client
    Session Should Outlive Every Timer

Aircraft Restarts During A Session
    [Documentation]    The agent's old session ignores the new hello, which another ground station may
    ...    answer (RFC 6347, 4.2.8). Once the ground has restarted too, there is a new session.
    [Tags]    id:FAULT-22    req:FLT-011    restart
    Complete Handshake
    Restart    client
    ${own} =    Is Own Stack    server
    IF    ${own}
        No Message Should Have Been Accepted Since The Fault
        Restart    server
        Restart    client
    ELSE
        Fault Should Have Met Silence From    server
        State Should Be    client    handshaking
        Restart    server
    END
    Session Should Outlive Every Timer

Aircraft Restarts During The Handshake
    [Documentation]    The ground's answer to the old hello meets the new one. Two agents then complete
    ...    nothing, and another stack may start over. A reconnection succeeds.
    [Tags]    id:FAULT-23    req:FLT-011    restart    long:hf
    Restart At Datagram    client    ServerHello
    Attempt Doomed Handshake
    Agents Should Have Given Up    ${AFTER_AIRCRAFT}[${DTLS}]
    Reconnection Should Succeed

Ground Restarts During The Handshake
    [Documentation]    The aircraft answers a flight that the ground has forgotten. Two agents then
    ...    complete nothing, and another stack may start over. A reconnection succeeds.
    [Tags]    id:FAULT-24    req:FLT-011    restart    long:hf
    Restart At Datagram    server    ServerHello
    Attempt Doomed Handshake
    Agents Should Have Given Up    ${AFTER_GROUND}[${DTLS}]
    Reconnection Should Succeed

Ground Restarts Before Its Flight Has Left
    [Documentation]    The aircraft's resent hello reaches the new ground station, and completes.
    [Tags]    id:FAULT-25    req:FLT-011    restart
    Restart At Datagram    server    sender=server
    Lose Flight    sender=server
    Handshake Should Complete Despite The Faults

Peer's Key Update Is Followed
    [Documentation]    The peer updates its own keys, and then asks for this side's too.
    [Tags]    id:FAULT-26    req:FLT-012    key-update    -on:1.2    on:client    on:server
    Keep Key Updates From Crossing
    Complete Handshake
    Update Keys    ${PEER}
    Messages Should Cross Both Ways
    Keys Should Have Been Updated    ${PEER}    times=1
    Keys Should Have Been Updated    ${SIDE}    times=0
    Update Keys    ${PEER}    both=true
    Messages Should Cross Both Ways
    Keys Should Have Been Updated    ${PEER}    times=2
    Keys Should Have Been Updated    ${SIDE}    times=1

Keys Are Updated Past The Header's Two Epoch Bits
    [Documentation]    A record from four epochs before has the same bits, and is dropped when replayed.
    [Tags]    id:FAULT-27    req:FLT-012    req:SEC-014    key-update    -on:1.2    on:client    on:server
    Complete Handshake
    Repeat Keyword    4 times    Update Keys    ${PEER}
    Replay Datagram    application data    sender=${PEER}
    Faults Should Have Happened
    No Message Should Have Been Accepted Since The Fault
    Messages Should Cross Both Ways
    Keys Should Have Been Updated    ${PEER}    times=4

Key Update Or Its Acknowledgement Is Lost Or Doubled
    [Documentation]    The update is the peer's. A lost ACK is the second case of OpenSSL 32891.
    [Tags]    id:FAULT-28    req:FLT-006    req:FLT-012    key-update    -on:1.2    on:client    on:server
    Lose Datagram    KeyUpdate
    Peer's Key Update Should Survive The Faults
    Lose Datagram    ACK    sender=${SIDE}    after=KeyUpdate
    Peer's Key Update Should Survive The Faults
    Duplicate Datagram    KeyUpdate
    Peer's Key Update Should Survive The Faults

Key Update That Was Asked For Is Lost
    [Documentation]    The side must resend it until it is acknowledged (RFC 9147, 8).
    [Tags]    id:FAULT-32    req:FLT-012    key-update    -on:1.2    long:hf    on:client    on:server
    Lose Datagram    KeyUpdate    sender=${SIDE}
    Complete Handshake
    Update Keys    ${PEER}    both=true
    Send Message    ${SIDE}    STANDBY
    Session Should Outlive Every Timer
    Keys Should Have Been Updated    ${SIDE}

Lost Ticket Is Resent Although A Key Update Comes First
    [Documentation]    The aircraft's KeyUpdate acknowledges nothing, so the ground must still resend.
    [Tags]    id:FAULT-29    req:FLT-013    key-update    -on:1.2    about:server    about:tickets
    Prefer DTLS    ticket=true    timer=600
    Skip Unless Own Stack Uses    tickets
    Lose Datagram    NewSessionTicket
    Complete Handshake
    Update Keys    client
    Session Should Outlive Every Timer
    Known Defect Should Break    OpenSSL-32878    Datagram Should Have Arrived    NewSessionTicket

Aircraft's Lost Key Update Is Resent Although The Ground's Comes First
    [Documentation]    Otherwise the aircraft goes on under keys that the ground never takes up.
    [Tags]    id:FAULT-30    req:FLT-013    key-update    -on:1.2    long:hf    about:agent
    Configure DTLS    timer=300
    Lose Datagram    KeyUpdate    sender=client
    Complete Handshake
    Update Keys    client
    Update Keys    server
    Faults Should Have Happened
    Known Defect Should Break    OpenSSL-32878    Send Message    client    REQUEST CLIMB TO FL350

Ground Takes A Key Update While Its Own Is Unacknowledged
    [Documentation]    Either side may update its keys at any time, so two updates can cross.
    [Tags]    id:FAULT-31    req:FLT-013    key-update    -on:1.2    about:agent
    Configure DTLS    timer=600
    Lose Datagram    KeyUpdate    sender=server
    Complete Handshake
    Update Keys    server
    Update Keys    client
    Faults Should Have Happened
    Known Defect Should Break    OpenSSL-crossed-KeyUpdate    No Alert Should Have Been Sent


*** Keywords ***
Keep Key Updates From Crossing
    [Documentation]    The agent's server must have the ACK of its KeyUpdate before the client's own, as
    ...    FAULT-31 shows. Another client may send them the other way round.
    ${own} =    Is Own Stack    client
    IF    ${own} and "${SIDE}" == "client"
        Delay Datagram    KeyUpdate    sender=client    by_s=0.5
    END

Peer's Key Update Should Survive The Faults
    [Documentation]    Messages follow at once, and wait for the update if they must. Then clears the faults.
    Complete Handshake
    Update Keys    ${PEER}
    Messages Should Cross Both Ways
    Faults Should Have Happened
    Keys Should Have Been Updated    ${PEER}
    Clear Faults
