*** Settings ***
Documentation       Records that are forged, replayed, in the wrong epoch or unusual. A stack may drop
...                 an invalid record or end the session, but must never take its data.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    records    req:PRO-006    on:server


*** Variables ***
# A message after the peer's hello that every handshake has. The keys are the stack's role and version.
&{PIECED}       client 1.2=Certificate    client 1.3=Certificate
...             server 1.2=ClientKeyExchange    server 1.3=Finished


*** Test Cases ***
Data In The Clear During The Handshake Is Dropped
    [Documentation]    RFC 6347, 4.1; RFC 9147, 4.1: anybody could have sent it.
    [Tags]    id:PROT-501    on:client    on:1.2    on:1.3
    Peer Sends    application data    before=${PIECED}[${SIDE} ${DTLS}]    epoch=0
    Stack Should Drop The Data

Data In The Clear After The Handshake Is Dropped
    [Documentation]    RFC 6347, 4.1; RFC 9147, 4.1: anybody could have sent it.
    [Tags]    id:PROT-502    on:client    on:1.2    on:1.3
    Peer Sends    application data    epoch=0
    Stack Should Drop The Data

Data Under The Handshake's Keys Is Dropped
    [Documentation]    RFC 9147, 6.1: epoch 2 is for handshake messages. It comes before the Finished,
    ...    and then after.
    [Tags]    id:PROT-503    on:client    on:1.3
    Peer Sends    application data    before=Finished
    Stack Should Drop The Data
    Peer Sends    application data    epoch=2
    Stack Should Drop The Data

Data From An Epoch That Has Not Begun Is Dropped
    [Documentation]    RFC 6347, 4.1; RFC 9147, 4.2.2: it is sealed with the present keys, and claims
    ...    epoch 4.
    [Tags]    id:PROT-504    on:client    on:1.2    on:1.3
    Peer Sends    application data    epoch=4
    Stack Should Drop The Data

Data With A Wrong Tag Is Dropped
    [Documentation]    RFC 6347, 4.1.2.7; RFC 9147, 4.5.2: the last bit of the record is changed.
    [Tags]    id:PROT-505    on:client    on:1.2    on:1.3
    Peer Sends    application data    ciphertext=flipped at -1
    Stack Should Drop The Data

Data With A Shortened Tag Is Dropped
    [Documentation]    RFC 6347, 4.1.2.7; RFC 9147, 4.5.2: the record lacks a byte, and its length
    ...    agrees.
    [Tags]    id:PROT-506    on:client    on:1.2    on:1.3
    Peer Sends    application data    ciphertext=shortened
    Stack Should Drop The Data

Record Shorter Than A Tag Is Dropped
    [Documentation]    RFC 6347, 4.1.2.7; RFC 9147, 4.2.3: it has 7 bytes, and then none.
    [Tags]    id:PROT-507    on:client    on:1.2    on:1.3
    Peer Sends    application data    ciphertext=cut to 7
    Stack Should Drop The Data
    Peer Sends    application data    ciphertext=empty
    Stack Should Drop The Data

Record That Runs Past Its Datagram Is Dropped
    [Documentation]    RFC 6347, 4.1.1; RFC 9147, 4.3: no record spans datagrams.
    [Tags]    id:PROT-508    on:client    on:1.2    on:1.3
    Peer Sends    application data    record=shortened
    Stack Should Drop The Data

Record That Ends Inside Its Header Is Dropped
    [Documentation]    RFC 6347, 4.1.2.7; RFC 9147, 4.5.2: the datagram has 3 bytes.
    [Tags]    id:PROT-509    on:client    on:1.2    on:1.3
    Peer Sends    application data    record=cut to 3
    Stack Should Drop The Data

Record Of An Unknown Type Is Dropped
    [Documentation]    RFC 5246, 6; RFC 8446, 5: it is soundly sealed, and its type is 99.
    [Tags]    id:PROT-510    on:client    on:1.2    on:1.3
    Peer Sends    application data    content_type=99
    Stack Should Drop The Data

Record Over The Size Limit Is Dropped
    [Documentation]    RFC 5246, 6.2.1; RFC 8446, 5.2: it is soundly sealed, and holds more than 2^14
    ...    bytes.
    [Tags]    id:PROT-511    on:client    on:1.2    on:1.3
    Peer Sends    application data    plaintext=followed by 0a*17000
    Stack Should Drop The Data

Record Of Nothing But Padding Does No Harm
    [Documentation]    RFC 8446, 5.4: it has no type.
    [Tags]    id:PROT-512    on:client    on:1.3
    Peer Sends    application data    plaintext=zeros    content_type=0
    Stack Should Survive

Handshake Record With No Content Does No Harm
    [Documentation]    RFC 5246, 6.2.1; RFC 8446, 5.4: no sender may send one.
    [Tags]    id:PROT-513    on:client    on:1.2    on:1.3
    Peer Sends    application data    plaintext=empty    content_type=22
    Stack Should Survive

Datagram That Is Not DTLS Does No Harm
    [Documentation]    RFC 6347, 4.1.2.7; RFC 9147, 4.5.2: it comes in the middle of the handshake, and
    ...    then after it.
    [Tags]    id:PROT-514    on:client    on:1.2    on:1.3
    Peer Sends    datagram    before=${PIECED}[${SIDE} ${DTLS}]    body=5a*64
    Stack Should Survive
    Peer Sends    datagram    body=5a*64
    Stack Should Survive

ChangeCipherSpec Does No Harm
    [Documentation]    RFC 9147, 4.1: it is treated as a record that can't be opened.
    [Tags]    id:PROT-515    on:client    on:1.3
    Peer Sends    ChangeCipherSpec    before=Finished    epoch=0
    Stack Should Survive

Replayed Data Is Accepted Only Once
    [Documentation]    RFC 6347, 4.1.2.6; RFC 9147, 4.5.1: the copy follows at once.
    [Tags]    id:PROT-516    on:client    on:1.2    on:1.3
    Peer Sends    application data
    Peer Replays    application data
    Stack Should Accept The Data Once

Replayed Data Inside The Window Is Accepted Only Once
    [Documentation]    RFC 6347, 4.1.2.6; RFC 9147, 4.5.1: the copy comes 20 records later.
    [Tags]    id:PROT-517    on:client    on:1.2    on:1.3
    Peer Sends    application data    count=21
    Peer Replays    application data
    Stack Should Accept The Data Once

Replayed Data Behind The Window Is Accepted Only Once
    [Documentation]    RFC 6347, 4.1.2.6; RFC 9147, 4.5.1: the copy comes after a record whose number is
    ...    64 higher, and then 1000.
    [Tags]    id:PROT-518    on:client    on:1.2    on:1.3
    Peer Sends    application data
    Peer Sends    application data    skip=63
    Peer Replays    application data
    Stack Should Accept The Data Once
    Peer Sends    application data
    Peer Sends    application data    skip=999
    Peer Replays    application data
    Stack Should Accept The Data Once

Replay Of Data That Came Late Is Accepted Only Once
    [Documentation]    RFC 6347, 4.1.2.6; RFC 9147, 4.5.1: the window must also note a record that is
    ...    not the newest.
    [Tags]    id:PROT-519    on:client    on:1.2    on:1.3
    Peer Sends    application data    ahead=5
    Peer Sends    application data    skip=10
    Peer Replays    application data
    Stack Should Accept The Data Once    may_drop=true

Data That Comes Late Is Accepted
    [Documentation]    RFC 6347, 4.1.2.6: the window must hold at least 32 records. This one is 30
    ...    behind.
    [Tags]    id:PROT-520    on:client    on:1.2
    Peer Sends    application data    skip=40
    Peer Sends    application data    ahead=-31
    Stack Should Accept The Data Once

Forged Record Does Not Move The Window
    [Documentation]    RFC 6347, 4.1.2.6; RFC 9147, 4.5.1: if it did, all later data would seem too old.
    [Tags]    id:PROT-521    on:client    on:1.2    on:1.3
    Peer Sends    application data    ahead=5000    ciphertext=flipped at -1
    Stack Should Carry On Or End

Data After A Long Gap Is Accepted
    [Documentation]    RFC 6347, 4.1.2.6; RFC 9147, 4.5.1: 1000 records were lost.
    [Tags]    id:PROT-522    on:client    on:1.2    on:1.3
    Peer Sends    application data    skip=1000
    Stack Should Accept The Data Once

Sequence Numbers Go On Past 16 Bits
    [Documentation]    RFC 6347, 4.1; RFC 9147, 4.2.2: they have 48 bits or more, though a header may
    ...    show only the lowest.
    [Tags]    id:PROT-523    on:client    on:1.2    on:1.3
    Peer Sends    application data    skip=20000    count=4
    Stack Should Accept The Data Once

Header With A Short Sequence Number Is Accepted
    [Documentation]    RFC 9147, 4: a sender may use 8 bits, and may mix the forms.
    [Tags]    id:PROT-524    on:client    on:1.3
    Peer Sends    application data    short_sequence=true
    Stack Should Accept The Data Once

Header Without A Length Is Accepted
    [Documentation]    RFC 9147, 4: the last record of a datagram needs none.
    [Tags]    id:PROT-525    on:client    on:1.3
    Peer Sends    application data    no_length=true
    Stack Should Accept The Data Once

Padded Records Are Accepted
    [Documentation]    RFC 8446, 5.4: the receiver removes the zeros, from a handshake message as from
    ...    data.
    [Tags]    id:PROT-526    on:client    on:1.3
    Peer Seals    Finished    padding=100
    Peer Sends    application data    padding=200
    Stack Should Accept The Data Once

Empty Record Of Data Is Tolerated
    [Documentation]    RFC 5246, 6.2.1; RFC 8446, 5.1: a sender may use it to hide its traffic.
    [Tags]    id:PROT-527    on:client    on:1.2    on:1.3
    Peer Sends    application data    plaintext=empty
    Stack Should Carry On

First Hello In A Record Of The Oldest Version Is Accepted
    [Documentation]    RFC 5246, E.1; RFC 9147, 4: the record's version is feff.
    [Tags]    id:PROT-528    on:1.2    on:1.3
    Peer Seals    ClientHello    version=feff
    Stack Should Carry On

Forged ClientHello Does Not End A Session
    [Documentation]    RFC 6347, 4.2.8; RFC 9147, 5.11: the server must keep the session until a new
    ...    client has shown that it is reachable.
    [Tags]    id:PROT-529    on:1.2    on:1.3
    Peer Sends    ClientHello    epoch=0
    Stack Should Carry On

Replayed Finished Does Not End A Session
    [Documentation]    RFC 6347, 4.1.2.6 and 4.2.2; RFC 9147, 4.5.1 and 5.2: a network may duplicate any
    ...    datagram.
    [Tags]    id:PROT-530    on:client    on:1.2    on:1.3
    Peer Replays    Finished
    Stack Should Carry On
