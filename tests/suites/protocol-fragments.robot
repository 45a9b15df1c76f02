*** Settings ***
Documentation       Fragments, packing and loss: what a stack must put together or resend, and what must
...                 not harm it.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    fragments    req:PRO-007    on:1.3


*** Variables ***
# A message after the peer's hello that every handshake has. The keys are the stack's role and version.
&{PIECED}       client 1.2=Certificate    client 1.3=Certificate
...             server 1.2=ClientKeyExchange    server 1.3=Finished


*** Test Cases ***
Message In Fragments Is Joined
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: the receiver must buffer them until it has the
    ...    whole.
    [Tags]    id:PROT-601    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]
    Stack Should Carry On

Finished In Fragments Of One Byte Is Joined
    [Documentation]    RFC 6347, 4.2.3 and 4.2.6; RFC 9147, 5.5: the transcript is that of whole
    ...    messages.
    [Tags]    id:PROT-602    on:client    on:server    on:1.2
    Peer Fragments    Finished    size=1
    Stack Should Carry On

ServerHello In Fragments Is Joined
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: the client doesn't know the version yet.
    [Tags]    id:PROT-603    on:client    on:1.2
    Peer Fragments    ServerHello
    Stack Should Carry On

First ClientHello In Fragments Is Joined
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: a post-quantum key share often makes it larger
    ...    than one datagram.
    [Tags]    id:PROT-604    on:server    on:1.2
    Peer Fragments    ClientHello
    Stack Should Carry On

Second ClientHello In Fragments Is Joined
    [Documentation]    RFC 9147, 5.5: the key share comes only after a HelloRetryRequest.
    [Tags]    id:PROT-605    on:server
    Peer Offers No Key Share
    Peer Fragments    second ClientHello
    Stack Should Carry On

Fragments In Reverse Are Joined
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: each resend is reversed too.
    [Tags]    id:PROT-606    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    reversed
    Stack Should Carry On

Fragments That Fill Gaps Are Joined
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: every second fragment comes first.
    [Tags]    id:PROT-607    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    interleaved
    Stack Should Carry On

Overlapping Fragments Are Joined
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: implementations must be able to handle them.
    [Tags]    id:PROT-608    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    overlapping
    Stack Should Carry On

Fragments Within Fragments Are Joined
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: each is followed by a larger one that holds it.
    [Tags]    id:PROT-609    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    nested
    Stack Should Carry On

Repeated Fragments Are Counted Once
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: a stack that adds up their sizes would stop too
    ...    early.
    [Tags]    id:PROT-610    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    repeated
    Stack Should Carry On

Message With A Byte Missing Is Not Taken For Whole
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: no fragment ever holds that byte.
    [Tags]    id:PROT-611    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    with a gap
    Stack Should Refuse

Fragment That Runs Past Its Record Is Not Used
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: its header claims 1000 bytes more than the record
    ...    holds.
    [Tags]    id:PROT-612    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    cut short
    Stack Should Refuse

Empty Fragments Do No Harm
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: one of no bytes comes before each of the others.
    [Tags]    id:PROT-613    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    with empty ones
    Stack Should Survive

Fragment That Runs Past Its Message Does No Harm
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: it ends 1000 bytes after the length that it
    ...    states.
    [Tags]    id:PROT-614    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    past the end
    Stack Should Survive

Fragments That Disagree On The Length Do No Harm
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: the second claims a longer message, and fills it,
    ...    as in CVE-2014-0195.
    [Tags]    id:PROT-615    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    with two lengths
    Stack Should Survive

Hello Whose Fragments Disagree On The Length Does No Harm
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: anybody can send this to a server, with no
    ...    cookie.
    [Tags]    id:PROT-616    on:server    on:1.2
    Peer Fragments    ClientHello    with two lengths
    Stack Should Survive

Fragments That Disagree On The Type Do No Harm
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: the last claims to be of another message.
    [Tags]    id:PROT-617    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    with two types
    Stack Should Survive

Fragments That Disagree On Their Bytes Do No Harm
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: the first comes again as zeros.
    [Tags]    id:PROT-618    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    contradicting
    Stack Should Survive

Message That Claims 16 MB Does No Harm
    [Documentation]    RFC 6347, 4.2.2; RFC 9147, 5.2: two fragments have the largest length, and one
    ...    the largest offset.
    [Tags]    id:PROT-619    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    claiming 16 MB
    Stack Should Survive

Messages From Far Ahead Do No Harm
    [Documentation]    RFC 6347, 4.2.2; RFC 9147, 5.2: 200 messages of 60 kB are begun, and none is due.
    [Tags]    id:PROT-620    on:client    on:server    on:1.2
    Peer Fragments    ${PIECED}[${SIDE} ${DTLS}]    far ahead
    Stack Should Survive

Each Record In A Datagram Of Its Own Is Accepted
    [Documentation]    RFC 6347, 4.1.1; RFC 9147, 4.3: the control packs as many as fit.
    [Tags]    id:PROT-621    on:client    on:server    on:1.2
    Peer Fragments    Finished
    Peer Packs Its Flights    one record a datagram
    Stack Should Carry On

Several Messages In One Record Are Accepted
    [Documentation]    RFC 6347, 4.2.3; RFC 9147, 5.5: those of one flight and one epoch may share a
    ...    record.
    [Tags]    id:PROT-622    on:client    on:server    on:1.2    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Packs Its Flights    one record a flight
    Stack Should Carry On

Flights In Reverse Are Recovered From
    [Documentation]    RFC 6347, 4.2.2; RFC 9147, 5.2: the stack may keep early messages, or wait for
    ...    the resend, which is in order.
    [Tags]    id:PROT-623    on:client    on:server    on:1.2
    Peer Fragments    Finished
    Peer Packs Its Flights    reversed
    Stack Should Carry On

Duplicated Datagrams Are Tolerated
    [Documentation]    RFC 6347, 4.1.2.6; RFC 9147, 4.5.1: each comes twice, byte for byte.
    [Tags]    id:PROT-624    on:client    on:server    on:1.2
    Peer Packs Its Flights    twice
    Stack Should Carry On

Flights That Are Resent Too Early Are Tolerated
    [Documentation]    RFC 6347, 4.2.2; RFC 9147, 5.2: a message that has been processed must be
    ...    discarded.
    [Tags]    id:PROT-625    on:client    on:server    on:1.2
    Peer Packs Its Flights    resent
    Stack Should Carry On

Lost ClientHello Is Resent
    [Documentation]    RFC 6347, 4.2.4; RFC 9147, 5.8.1: the message is the same, and its record is new.
    [Tags]    id:PROT-626    on:client    on:1.2
    Peer Ignores    ClientHello
    Stack Should Carry On
    Stack Should Have Kept The Rule    resends are unchanged
    Stack Should Have Kept The Rule    each record has a new number

Lost ServerHello Is Resent
    [Documentation]    RFC 6347, 4.2.4; RFC 9147, 5.8.1 and 4.2.1: the messages and their keys are the
    ...    same, and the records are new.
    [Tags]    id:PROT-627    on:server    on:1.2
    Peer Ignores    ServerHello
    Stack Should Carry On
    Stack Should Have Kept The Rule    resends are unchanged
    Stack Should Have Kept The Rule    each record has a new number

Lost Finished Is Resent
    [Documentation]    RFC 6347, 4.2.4; RFC 9147, 5.8.1: a side that has sent its last flight must still
    ...    be ready to resend it.
    [Tags]    id:PROT-628    on:client    on:server    on:1.2
    Peer Ignores    Finished
    Stack Should Carry On
    Stack Should Have Kept The Rule    resends are unchanged
    Stack Should Have Kept The Rule    each record has a new number
