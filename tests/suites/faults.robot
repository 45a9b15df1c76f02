*** Settings ***
Documentation       What DTLS must survive, or else fail from by name and in bounded time.
...
...                 Each test runs on each link, in each DTLS version and for each role of its `on:`
...                 tags, and holds for any seed. It proves from the event log that its fault happened.

Resource            faults.resource

Test Tags           faults    on:vhf    on:hf    on:1.2    on:1.3


*** Variables ***
# Seconds that each link layer rides out, and within which it must have given up.
&{BRIEFLY_S}            vhf=3    hf=60
&{GIVES_UP_IN_S}        vhf=120    hf=600
# A certificate whose flight outlasts the stock timer of 1 s.
&{OUTLASTS_1_S}         vhf=ML-DSA-65    hf=ECDSA-P256
# Where the DTLS versions differ.
&{CLIENT_SHARES_IN}     1.2=ClientKeyExchange    1.3=ClientHello
&{LAST_ANSWER}          1.2=Finished    1.3=ACK
&{TWELVE_HELLOS}        1.2=1-12    1.3=1-24


*** Test Cases ***
Each Datagram Is Lost In Turn
    [Documentation]    DTLS resends, the handshake completes, and data then decrypts both ways.
    [Tags]    id:FAULT-01    req:FLT-001    datagrams
    Each Datagram Should Survive    Lose Datagram    least_resent_bytes=1

Each Datagram Is Duplicated In Turn
    [Documentation]    The copy follows at once.
    [Tags]    id:FAULT-02    req:FLT-002    datagrams
    Each Datagram Should Survive    Duplicate Datagram

Each Datagram Is Overtaken In Turn
    [Documentation]    It arrives after its sender's next. For the last of a flight, that is a resend.
    [Tags]    id:FAULT-03    req:FLT-003    datagrams
    Each Datagram Should Survive    Reorder Datagram

Each Datagram Is Delayed Past The Timer In Turn
    [Documentation]    DTLS resends, and the original arrives as well.
    [Tags]    id:FAULT-04    req:FLT-004    datagrams
    Each Datagram Should Survive    Delay Datagram    least_resent_bytes=1

Each Datagram Of The Longest Handshake Suffers Each Fault In Turn
    [Documentation]    With a cookie, a ticket and post-quantum certificates on both sides, as far as
    ...    your own stack has them.
    [Tags]    id:FAULT-05    req:FLT-001    req:FLT-002    req:FLT-003    req:FLT-004    datagrams    long    -on:hf
    Prefer DTLS    cert=ML-DSA-44    mutual=true    cookie=true    ticket=true
    Complete Handshake
    ${picks} =    Datagrams Of The Handshake
    FOR    ${fault}    IN    Lose Datagram    Duplicate Datagram    Reorder Datagram    Delay Datagram
        FOR    ${pick}    IN    @{picks}
            Run Keyword    ${fault}    &{pick}
            Attempt Handshake
            ${started_over} =    Own Server Started Over
            IF    ${started_over}
                Faults Should Have Happened
            ELSE
                Handshake Should Have Succeeded
                Session Should Outlive Every Timer
            END
            Clear Faults
        END
    END

Every Datagram Comes Twice
    [Documentation]    Messages too, and each is accepted once.
    [Tags]    id:FAULT-06    req:FLT-002    datagrams
    Duplicate Datagram    number=all
    Duplicate Datagram    application data    number=all
    Handshake Should Complete Despite The Faults
    Each Message Should Have Been Accepted Once

Damaged Handshake Record Is Made Good
    [Documentation]    The peer's Finished fails its tag once. It is dropped, and resent. RFC 6347, 4.1.2.7,
    ...    lets another stack end the handshake with bad_record_mac instead, and a reconnection must then succeed.
    [Tags]    id:FAULT-07    req:FLT-001    datagrams    long:hf    on:client    on:server
    Corrupt Datagram    Finished    sender=${PEER}
    ${result} =    Attempt Handshake
    Faults Should Have Happened
    ${own} =    Is Own Stack    ${SIDE}
    IF    ${own} and "${SIDE}: bad_record_mac" in ($result.alerts or [])
        No Application Data Should Have Crossed The Link
        Reconnection Should Succeed
    ELSE
        Handshake Should Have Succeeded
        No Alert Should Have Been Sent
        DTLS Should Have Resent
    END

Hello In Reversed Fragments Completes
    [Documentation]    At the least MTU of the range, with and without a cookie. After wolfSSL 9266.
    [Tags]    id:FAULT-08    req:FLT-005    fragments    about:server
    ${own} =    Is Own Stack    server
    Prefer DTLS    mtu=228    offer=${{ "long" if $own else "stock" }}
    FOR    ${cookie}    IN    false    true
        Prefer DTLS    cookie=${cookie}
        Reverse Flight    ClientHello    number=all
        Handshake Should Complete Despite The Faults
        Only For The Agent    both    Measurement Should Be At Most    largest_datagram    228
    END

Ground's Flight In Reversed Fragments Completes
    [Documentation]    It goes at the least MTU of the range, last datagram first.
    [Tags]    id:FAULT-33    req:FLT-003    fragments    long:hf    about:client
    Start Server    mtu=228
    Reverse Flight    Certificate    sender=server
    Handshake Should Complete Despite The Faults

Aircraft's Flight In Reversed Fragments Completes
    [Documentation]    A chain of three spreads it over several datagrams, which go last one first.
    [Tags]    id:FAULT-35    req:FLT-003    fragments    long:hf    about:server    about:client-authentication
    Configure DTLS    mutual=true    chain_length=3    send=all
    Reverse Flight    Certificate    sender=client
    Handshake Should Complete Despite The Faults

Fragmented Key Share Completes At Common MTUs
    [Documentation]    In order and reversed, with and without a cookie. After wolfSSL 9266.
    [Tags]    id:FAULT-09    req:FLT-005    fragments    long:hf    about:server    about:SecP384r1MLKEM1024
    FOR    ${mtu}    IN    576    1500
        Fragmented Key Share Should Complete    ${mtu}
    END

Fragmented Key Share Completes At MTUs From 228 To 1500
    [Documentation]    In steps of 24 bytes. After wolfSSL 9266.
    [Tags]    id:FAULT-10    req:FLT-005    fragments    long    -on:hf    about:server    about:SecP384r1MLKEM1024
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
    [Tags]    id:FAULT-12    req:FLT-007    acknowledgements    about:tickets
    Prefer DTLS    ticket=true
    Skip Unless Own Stack Uses    tickets
    Lose Datagram    NewSessionTicket
    Complete Handshake
    Session Should Outlive Every Timer
    Datagram Should Have Arrived    NewSessionTicket
    IF    "${DTLS}" == "1.3"    Lost Acknowledgement Of The Ticket Should Be Made Good

Ticket That Is Never Acknowledged Ends The Session By Name
    [Documentation]    Every ACK of the aircraft is lost, so the ground runs out of retries.
    [Tags]    id:FAULT-13    req:FLT-007    acknowledgements    -on:1.2    long:hf    about:agent
    Configure DTLS    ticket=true
    Lose Datagram    ACK    sender=client    number=all
    Complete Handshake
    Let Every Timer Run Out
    Faults Should Have Happened
    State Should Be    server    failed    read timeout expired
    Message Should Not Get Through    client    REQUEST CLIMB TO FL350

Handshake Whose Data Doesn't Decrypt Is No Success
    [Documentation]    Both sides complete after a loss, but one side's data fails its tag. After wolfSSL 8855.
    [Tags]    id:FAULT-14    req:FLT-008    datagrams    about:agent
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
    [Tags]    id:FAULT-15    req:HSK-007    req:RIG-001    timer    about:agent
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
    Outage Should End The Handshake
    Attempt Reconnection
    Handshake Should Have Failed    link set-up failed
    Let Time Pass    ${{ 3 * ${GIVES_UP_IN_S}[${LINK}] }}
    Reconnection Should Succeed

Loss That Outlasts The Twelve Retries Ends By Name, And A Reconnection Follows
    [Documentation]    The link stays up, and nothing from the ground gets to it. After OpenSSL 20459.
    [Tags]    id:FAULT-19    req:FLT-010    timer    long:hf
    Lose Datagram    sender=server    number=all
    Attempt Doomed Handshake
    Agents Should Have Given Up    read timeout expired
    Only For The Agent    both    Measurement Should Be At Least    timer_expiries    13
    No Application Data Should Have Crossed The Link
    Reconnection Should Succeed

Twelfth Retry Still Completes
    [Documentation]    The aircraft's hello is lost twelve times. In DTLS 1.3 it takes two datagrams.
    [Tags]    id:FAULT-20    req:FLT-001    timer    long:hf    about:agent
    Configure DTLS    kex=X25519MLKEM768
    Lose Datagram    ClientHello    number=${TWELVE_HELLOS}[${DTLS}]
    Handshake Should Complete Despite The Faults
    Measurement Should Be At Least    timer_expiries    12

Three Losses Running Are Made Good
    [Documentation]    The first three datagrams of a side are lost, resends included.
    [Tags]    id:FAULT-34    req:FLT-001    timer    long:hf    on:client    on:server
    Lose Datagram    sender=${SIDE}    number=1-3
    Handshake Should Complete Despite The Faults
    DTLS Should Have Resent


*** Keywords ***
Each Datagram Should Survive
    [Documentation]    After a clean handshake, makes one for each of its datagrams with this fault in it.
    [Arguments]    ${fault}    ${least_resent_bytes}=0
    Complete Handshake
    ${picks} =    Datagrams Of The Handshake
    FOR    ${pick}    IN    @{picks}
        Run Keyword    ${fault}    &{pick}
        Handshake Should Complete Or Start Over    ${least_resent_bytes}
        Clear Faults
    END

Handshake Should Complete Or Start Over
    [Documentation]    RFC 6347, 4.2.8, lets a server give up its session for a late hello with a valid
    ...    cookie. If your own does, a reconnection must succeed.
    [Arguments]    ${least_resent_bytes}
    Attempt Handshake
    Faults Should Have Happened
    ${started_over} =    Own Server Started Over
    IF    ${started_over}
        Reconnection Should Succeed
    ELSE
        Handshake Should Have Succeeded
        No Alert Should Have Been Sent
        Measurement Should Be At Least    retransmitted_bytes    ${least_resent_bytes}
    END

Lost Acknowledgement Of The Ticket Should Be Made Good
    [Documentation]    The ground resends the ticket, and the aircraft acknowledges it again.
    Clear Faults
    Lose Datagram    ACK    sender=client    after=NewSessionTicket
    Complete Handshake
    Session Should Outlive Every Timer
    Datagram Should Have Arrived    ACK    sender=client    after=NewSessionTicket

Outage Should End The Handshake
    [Documentation]    The link gives up in time, unless your own stack has done so before.
    Attempt Handshake
    Faults Should Have Happened
    Handshake Should Have Failed
    Only For The Agent    both    Handshake Should Have Failed    the link went down
    Only For The Agent    both    Handshake Should Have Ended Within    ${GIVES_UP_IN_S}[${LINK}]
    No Application Data Should Have Crossed The Link

Fragmented Key Share Should Complete
    [Documentation]    The aircraft's share of 1,665 bytes spans datagrams at every MTU of the range.
    [Arguments]    ${mtu}
    FOR    ${cookie}    IN    false    true
        Configure DTLS    kex=SecP384r1MLKEM1024
        Prefer DTLS    mtu=${mtu}    cookie=${cookie}
        Complete Handshake
        Only For The Agent    both    Measurement Should Be At Most    largest_datagram    ${mtu}
        Reverse Flight    ${CLIENT_SHARES_IN}[${DTLS}]    number=all
        Handshake Should Complete Despite The Faults
    END
