*** Settings ***
Documentation       What DTLS must survive, or else fail from by name and in bounded time.
...
...                 Each test runs on each link and in each DTLS version of its `on:` tags, and holds
...                 for any seed. It proves from the event log that its fault happened.

Library             aerorig.keywords.Aerorig

Test Tags           faults    on:vhf    on:hf    on:1.2    on:1.3


*** Variables ***
# Seconds that each link layer rides out, and within which it must have given up.
&{BRIEFLY_S}            vhf=3    hf=60
&{GIVES_UP_IN_S}        vhf=120    hf=600
# Thirteen timeouts of 60 s on VHF, and on HF of four times a timer of at most 200 s.
&{RETRIES_END_IN_S}     vhf=780    hf=10400
# A certificate whose flight outlasts the stock timer of 1 s.
&{OUTLASTS_1_S}         vhf=ML-DSA-65    hf=ECDSA-P256
# Where the DTLS versions differ.
&{CLIENT_SHARES_IN}     1.2=ClientKeyExchange    1.3=ClientHello
&{LAST_ANSWER}          1.2=Finished    1.3=ACK
&{TWELVE_HELLOS}        1.2=1-12    1.3=1-24
&{AFTER_AIRCRAFT}       1.2=bad signature    1.3=read timeout expired
&{AFTER_GROUND}         1.2=bad change cipher spec    1.3=read timeout expired


*** Test Cases ***
Each Datagram Is Lost In Turn
    [Documentation]    DTLS resends, the handshake completes, and data then decrypts both ways.
    [Tags]    id:FAULT-01    req:FLT-001    datagrams
    ${clean} =    Complete Handshake
    FOR    ${number}    IN RANGE    1    ${clean.datagrams + 1}
        Lose Datagram    number=${number}
        Handshake Should Complete Despite The Faults
        DTLS Should Have Resent
    END

Each Datagram Is Duplicated In Turn
    [Documentation]    The copy follows at once.
    [Tags]    id:FAULT-02    req:FLT-002    datagrams
    ${clean} =    Complete Handshake
    FOR    ${number}    IN RANGE    1    ${clean.datagrams + 1}
        Duplicate Datagram    number=${number}
        Handshake Should Complete Despite The Faults
    END

Each Datagram Is Overtaken In Turn
    [Documentation]    It arrives after its sender's next. For the last of a flight, that is a resend.
    [Tags]    id:FAULT-03    req:FLT-003    datagrams
    ${clean} =    Complete Handshake
    FOR    ${number}    IN RANGE    1    ${clean.datagrams + 1}
        Reorder Datagram    number=${number}
        Handshake Should Complete Despite The Faults
    END

Each Datagram Is Delayed Past The Timer In Turn
    [Documentation]    DTLS resends, and the original arrives as well.
    [Tags]    id:FAULT-04    req:FLT-004    datagrams
    ${clean} =    Complete Handshake
    FOR    ${number}    IN RANGE    1    ${clean.datagrams + 1}
        Delay Datagram    number=${number}
        Handshake Should Complete Despite The Faults
        DTLS Should Have Resent
    END

Each Datagram Of The Longest Handshake Suffers Each Fault In Turn
    [Documentation]    With a cookie, a ticket and post-quantum certificates on both sides.
    [Tags]    id:FAULT-05    req:FLT-001    req:FLT-002    req:FLT-003    req:FLT-004    datagrams    long    -on:hf
    Configure DTLS    cert=ML-DSA-44    mutual=true    cookie=true    ticket=true
    ${clean} =    Complete Handshake
    FOR    ${fault}    IN    Lose Datagram    Duplicate Datagram    Reorder Datagram    Delay Datagram
        FOR    ${number}    IN RANGE    1    ${clean.datagrams + 1}
            Run Keyword    ${fault}    number=${number}
            Complete Handshake
            Session Should Outlive Every Timer
            Clear Faults
        END
    END

Every Datagram Comes Twice
    [Documentation]    Messages too, and each is accepted once.
    [Tags]    id:FAULT-06    req:FLT-002    datagrams
    Duplicate Datagram    number=all
    Duplicate Datagram    application data    number=all
    Handshake Should Complete Despite The Faults

Damaged Handshake Record Is Made Good
    [Documentation]    Each side's Finished in turn fails its tag once. It is dropped, and resent.
    [Tags]    id:FAULT-07    req:FLT-001    datagrams    long:hf
    FOR    ${side}    IN    client    server
        Corrupt Datagram    Finished    sender=${side}
        Handshake Should Complete Despite The Faults
        DTLS Should Have Resent
    END

Hello In Reversed Fragments Completes
    [Documentation]    At the least MTU of the range, with and without a cookie. After wolfSSL 9266.
    [Tags]    id:FAULT-08    req:FLT-005    fragments
    Configure DTLS    mtu=228    offer=stock
    FOR    ${cookie}    IN    false    true
        Configure DTLS    cookie=${cookie}
        Reverse Flight    ClientHello    number=all
        Handshake Should Complete Despite The Faults
        Measurement Should Be At Most    largest_datagram    228
    END

Fragmented Key Share Completes At Common MTUs
    [Documentation]    In order and reversed, with and without a cookie. After wolfSSL 9266.
    [Tags]    id:FAULT-09    req:FLT-005    fragments    long:hf
    FOR    ${mtu}    IN    576    1500
        Fragmented Key Share Should Complete    ${mtu}
    END

Fragmented Key Share Completes At MTUs From 228 To 1500
    [Documentation]    In steps of 24 bytes. After wolfSSL 9266.
    [Tags]    id:FAULT-10    req:FLT-005    fragments    long    -on:hf
    FOR    ${mtu}    IN RANGE    228    1501    24
        Fragmented Key Share Should Complete    ${mtu}
    END

Only The Answer To The Aircraft's Finished Is Lost
    [Documentation]    With tickets off, nothing else tells the aircraft that the ground is done.
    ...    It is lost once, and then three times running. After OpenSSL 32891.
    [Tags]    id:FAULT-11    req:FLT-006    acknowledgements
    FOR    ${numbers}    IN    1    1-3
        Lose Datagram    ${LAST_ANSWER}[${DTLS}]    sender=server    number=${numbers}
        Handshake Should Complete Despite The Faults
        DTLS Should Have Resent
    END

Ticket Or Its Acknowledgement Is Lost
    [Documentation]    The session then idles past every timer, and data still flows. After OpenSSL 32853.
    [Tags]    id:FAULT-12    req:FLT-007    acknowledgements
    Configure DTLS    ticket=true
    Lose Datagram    NewSessionTicket
    Complete Handshake
    Session Should Outlive Every Timer
    Datagram Should Have Arrived    NewSessionTicket
    IF    "${DTLS}" == "1.3"
        Clear Faults
        Lose Datagram    ACK    sender=client
        Complete Handshake
        Session Should Outlive Every Timer
        Datagram Should Have Arrived    ACK    sender=client
    END

Ticket That Is Never Acknowledged Ends The Session By Name
    [Documentation]    Every ACK of the aircraft is lost, so the ground runs out of retries.
    [Tags]    id:FAULT-13    req:FLT-007    acknowledgements    -on:1.2    long:hf
    Configure DTLS    ticket=true
    Lose Datagram    ACK    sender=client    number=all
    Complete Handshake
    Let Every Timer Run Out
    Faults Should Have Happened
    State Should Be    server    failed    read timeout expired
    Message Should Not Get Through    client    REQUEST CLIMB TO FL350

Handshake Whose Data Doesn't Decrypt Is No Success
    [Documentation]    Both sides complete after a loss, but one side's data fails its tag. After wolfSSL 8855.
    [Tags]    id:FAULT-14    req:FLT-008    datagrams
    FOR    ${side}    IN    client    server
        Lose Datagram    ServerHello
        Corrupt Datagram    application data    sender=${side}    number=all
        Attempt Handshake
        Faults Should Have Happened
        State Should Be    client    established
        State Should Be    server    established
        Handshake Should Have Failed    application data from the ${side} did not reach
        Clear Faults
    END

Only The Stock Timer Resends A Flight That Is Still On Its Way
    [Documentation]    The link's timer resends nothing. The stock one's waste is reported. After Erlang/OTP 4387.
    [Tags]    id:FAULT-15    req:HSK-007    req:RIG-001    timer
    Configure DTLS    cert=${OUTLASTS_1_S}[${LINK}]
    Complete Handshake
    Measurement Should Be At Least    link_s    1
    DTLS Should Not Have Resent
    Configure DTLS    timer=stock
    Attempt Handshake
    Measurement Should Be At Least    early_timer_expiries    1
    DTLS Should Have Resent

Link Rides Out A Fade
    [Documentation]    The signal sinks to the noise while the ground sends its flight.
    [Tags]    id:FAULT-16    req:FLT-009    channel
    Use Link    ${LINK}    snr_db=25
    Fade Channel    ServerHello    depth_db=30    for_s=${BRIEFLY_S}[${LINK}]
    Handshake Should Complete Despite The Faults
    Link Should Have Recovered Lost Frames

Link Rides Out A Short Outage
    [Documentation]    It begins with the aircraft's hello, with the ground's, and with a message.
    [Tags]    id:FAULT-17    req:FLT-009    channel
    FOR    ${message}    IN    ClientHello    ServerHello    application data
        Interrupt Channel    ${message}    for_s=${BRIEFLY_S}[${LINK}]
        Handshake Should Complete Despite The Faults
    END

Long Outage Ends The Handshake By Name, And A Reconnection Follows
    [Documentation]    The link gives up. It can't be set up again until the outage is over.
    [Tags]    id:FAULT-18    req:FLT-010    channel
    Interrupt Channel    ServerHello    for_s=${{ 3 * ${GIVES_UP_IN_S}[${LINK}] }}
    Attempt Handshake
    Faults Should Have Happened
    Handshake Should Have Failed    the link went down
    Handshake Should Have Ended Within    ${GIVES_UP_IN_S}[${LINK}]
    No Application Data Should Have Crossed The Link
    Attempt Reconnection
    Handshake Should Have Failed    link set-up failed
    Let Time Pass    ${{ 3 * ${GIVES_UP_IN_S}[${LINK}] }}
    Reconnection Should Succeed

Loss That Outlasts The Twelve Retries Ends By Name, And A Reconnection Follows
    [Documentation]    The link stays up, and nothing from the ground gets to it. After OpenSSL 20459.
    [Tags]    id:FAULT-19    req:FLT-010    timer    long:hf
    Lose Datagram    sender=server    number=all
    Attempt Handshake
    Faults Should Have Happened
    Handshake Should Have Failed    read timeout expired
    Measurement Should Be At Least    timer_expiries    13
    Handshake Should Have Ended Within    ${RETRIES_END_IN_S}[${LINK}]
    No Application Data Should Have Crossed The Link
    Reconnection Should Succeed

Twelfth Retry Still Completes
    [Documentation]    The aircraft's hello is lost twelve times. In DTLS 1.3 it takes two datagrams.
    [Tags]    id:FAULT-20    req:FLT-001    timer    long:hf
    Configure DTLS    kex=X25519MLKEM768
    Lose Datagram    ClientHello    number=${TWELVE_HELLOS}[${DTLS}]
    Handshake Should Complete Despite The Faults
    Measurement Should Be At Least    timer_expiries    12

Ground Restarts During A Session
    [Documentation]    It drops the old session's data in silence, and a new handshake succeeds.
    [Tags]    id:FAULT-21    req:FLT-011    restart
    Complete Handshake
    Restart    server
    Faults Should Have Happened
    Message Should Not Get Through    client    REQUEST CLIMB TO FL350
    Fault Should Have Met Silence From    server
    Restart    client
    Session Should Outlive Every Timer

Aircraft Restarts During A Session
    [Documentation]    The ground's old session ignores the new hello. Once the ground drops that
    ...    session, the hello's resend gets a new one.
    [Tags]    id:FAULT-22    req:FLT-011    restart
    Complete Handshake
    Restart    client
    Fault Should Have Met Silence From    server
    State Should Be    client    handshaking
    Restart    server
    Session Should Outlive Every Timer

Aircraft Restarts During The Handshake
    [Documentation]    The ground's answer to the old hello meets the new one. Nothing completes.
    [Tags]    id:FAULT-23    req:FLT-011    restart    long:hf
    Restart At Datagram    client    ServerHello
    Handshake Should Fail And A Reconnection Succeed    ${AFTER_AIRCRAFT}[${DTLS}]

Ground Restarts During The Handshake
    [Documentation]    The aircraft answers a flight that the ground has forgotten. Nothing completes.
    [Tags]    id:FAULT-24    req:FLT-011    restart    long:hf
    Restart At Datagram    server    ServerHello
    Handshake Should Fail And A Reconnection Succeed    ${AFTER_GROUND}[${DTLS}]

Ground Restarts Before Its Flight Has Left
    [Documentation]    The aircraft's resent hello reaches the new ground station, and completes.
    [Tags]    id:FAULT-25    req:FLT-011    restart
    Restart At Datagram    server    ServerHello
    Lose Datagram    sender=server    number=1-2
    Handshake Should Complete Despite The Faults

Each Side Updates Its Keys
    [Documentation]    First its own, and then it asks for the peer's too.
    [Tags]    id:FAULT-26    req:FLT-012    key-update    -on:1.2
    FOR    ${side}    ${peer}    IN    client    server    server    client
        Complete Handshake
        Update Keys    ${side}
        Messages Should Cross Both Ways
        Keys Should Have Been Updated    ${side}    times=1
        Keys Should Have Been Updated    ${peer}    times=0
        Update Keys    ${side}    both=true
        Messages Should Cross Both Ways
        Keys Should Have Been Updated    ${side}    times=2
        Keys Should Have Been Updated    ${peer}    times=1
    END

Keys Are Updated Past The Header's Two Epoch Bits
    [Documentation]    A record from four epochs before has the same bits, and is dropped when replayed.
    [Tags]    id:FAULT-27    req:FLT-012    req:SEC-014    key-update    -on:1.2
    Complete Handshake
    Repeat Keyword    4 times    Update Keys    client
    Replay Datagram    application data    sender=client
    Faults Should Have Happened
    No Message Should Have Been Accepted Since The Fault
    Messages Should Cross Both Ways
    Keys Should Have Been Updated    client    times=4

Key Update Or Its Acknowledgement Is Lost Or Doubled
    [Documentation]    From each side. A lost ACK is the second case of OpenSSL 32891.
    [Tags]    id:FAULT-28    req:FLT-006    req:FLT-012    key-update    -on:1.2
    FOR    ${side}    IN    client    server
        Lose Datagram    KeyUpdate
        Key Update Should Survive The Faults    ${side}
        Lose Datagram    ACK    after=KeyUpdate
        Key Update Should Survive The Faults    ${side}
        Duplicate Datagram    KeyUpdate
        Key Update Should Survive The Faults    ${side}
    END

Lost Ticket Is Resent Although A Key Update Comes First
    [Documentation]    The aircraft's KeyUpdate acknowledges nothing, so the ground must still resend.
    [Tags]    id:FAULT-29    req:FLT-013    key-update    -on:1.2
    Configure DTLS    ticket=true    timer=600
    Lose Datagram    NewSessionTicket
    Complete Handshake
    Update Keys    client
    Session Should Outlive Every Timer
    Known Defect Should Break    OpenSSL-32878    Datagram Should Have Arrived    NewSessionTicket

Aircraft's Lost Key Update Is Resent Although The Ground's Comes First
    [Documentation]    Otherwise the aircraft goes on under keys that the ground never takes up.
    [Tags]    id:FAULT-30    req:FLT-013    key-update    -on:1.2    long:hf
    Configure DTLS    timer=300
    Lose Datagram    KeyUpdate    sender=client
    Complete Handshake
    Update Keys    client
    Update Keys    server
    Faults Should Have Happened
    Known Defect Should Break    OpenSSL-32878    Send Message    client    REQUEST CLIMB TO FL350

Ground Takes A Key Update While Its Own Is Unacknowledged
    [Documentation]    Either side may update its keys at any time, so two updates can cross.
    [Tags]    id:FAULT-31    req:FLT-013    key-update    -on:1.2
    Configure DTLS    timer=600
    Lose Datagram    KeyUpdate    sender=server
    Complete Handshake
    Update Keys    server
    Update Keys    client
    Faults Should Have Happened
    Known Defect Should Break    OpenSSL-crossed-KeyUpdate    No Alert Should Have Been Sent


*** Keywords ***
Handshake Should Complete Despite The Faults
    [Documentation]    The faults happen and draw no alert, and data crosses both ways. Then clears them.
    Complete Handshake
    Faults Should Have Happened
    No Alert Should Have Been Sent
    Clear Faults

Fragmented Key Share Should Complete
    [Documentation]    The aircraft's share of 1,665 bytes spans datagrams at every MTU of the range.
    [Arguments]    ${mtu}
    FOR    ${cookie}    IN    false    true
        Configure DTLS    kex=SecP384r1MLKEM1024    mtu=${mtu}    cookie=${cookie}
        Complete Handshake
        Measurement Should Be At Most    largest_datagram    ${mtu}
        Reverse Flight    ${CLIENT_SHARES_IN}[${DTLS}]    number=all
        Handshake Should Complete Despite The Faults
    END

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

Handshake Should Fail And A Reconnection Succeed
    [Documentation]    The failure has this name, and comes no later than the last retry.
    [Arguments]    ${reason}
    Attempt Handshake
    Faults Should Have Happened
    Handshake Should Have Failed    ${reason}
    Handshake Should Have Ended Within    ${RETRIES_END_IN_S}[${LINK}]
    No Application Data Should Have Crossed The Link
    Reconnection Should Succeed

Key Update Should Survive The Faults
    [Documentation]    Messages follow at once, and wait for the update if they must. Then clears the faults.
    [Arguments]    ${side}
    Complete Handshake
    Update Keys    ${side}
    Messages Should Cross Both Ways
    Faults Should Have Happened
    Keys Should Have Been Updated    ${side}
    Clear Faults
