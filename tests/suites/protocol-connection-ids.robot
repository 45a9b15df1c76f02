*** Settings ***
Documentation       Connection IDs, of RFC 9146 and of RFC 9147, section 9. They are optional, so most
...                 of these tests are not applicable to a stack that doesn't agree on them.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    connection-ids    req:PRO-009    on:client    on:server


*** Variables ***
# The peer's hello. The keys are the stack's role and version.
&{HELLO}        client 1.2=ServerHello    client 1.3=ServerHello
...             server 1.2=ClientHello    server 1.3=ClientHello


*** Test Cases ***
Connection ID Is Put Into Every Protected Record
    [Documentation]    RFC 9146, 3; RFC 9147, 4: once it is agreed, it must be used.
    [Tags]    id:PROT-801    on:1.2    on:1.3
    Peer Uses Connection ID
    Stack Should Carry On
    Stack Should Have Kept The Rule    protected records have the connection ID

Connection IDs Of Other Lengths Are Sent
    [Documentation]    RFC 9146, 3: a stack must be able to, whatever the length of its own.
    [Tags]    id:PROT-802    on:1.2    on:1.3
    Peer Uses Connection ID    c1
    Stack Should Carry On
    Stack Should Have Kept The Rule    protected records have the connection ID
    Peer Uses Connection ID    c1d0*4
    Stack Should Carry On
    Stack Should Have Kept The Rule    protected records have the connection ID

Empty Connection ID Leaves Records As They Were
    [Documentation]    RFC 9146, 3; RFC 9147, 9: the peer will send one, and wants none.
    [Tags]    id:PROT-803    on:1.2    on:1.3
    Peer Uses Connection ID    ${EMPTY}
    Stack Should Carry On

Data Without The Agreed Connection ID Is Dropped
    [Documentation]    RFC 9146, 3; RFC 9147, 4: it is soundly sealed in the plain format.
    [Tags]    id:PROT-804    on:1.2    on:1.3
    Peer Uses Connection ID
    Only If The Stack    wants a connection ID
    Peer Sends    application data    connection_id=empty
    Stack Should Drop The Data

Data With Another Connection ID Is Dropped
    [Documentation]    RFC 9146, 3 and 5; RFC 9147, 4: it is soundly sealed, with an ID that belongs to
    ...    no session.
    [Tags]    id:PROT-805    on:1.2    on:1.3
    Peer Uses Connection ID
    Only If The Stack    wants a connection ID
    Peer Sends    application data    connection_id=flipped
    Stack Should Drop The Data

Data With A Connection ID That Was Not Agreed Is Dropped
    [Documentation]    RFC 9146, 3; RFC 9147, 9.1: the hellos agreed on none.
    [Tags]    id:PROT-806    on:1.2    on:1.3
    Peer Sends    application data    connection_id=set to c1d0c1d0
    Stack Should Drop The Data

Padded Record With A Connection ID Is Accepted
    [Documentation]    RFC 9146, 4: zeros may follow the real type.
    [Tags]    id:PROT-807    on:1.2
    Peer Uses Connection ID
    Only If The Stack    wants a connection ID
    Peer Sends    application data    padding=200
    Stack Should Accept The Data Once

Record With A Connection ID And No Type Does No Harm
    [Documentation]    RFC 9146, 4: it holds nothing but zeros.
    [Tags]    id:PROT-808    on:1.2
    Peer Uses Connection ID
    Only If The Stack    wants a connection ID
    Peer Sends    application data    plaintext=zeros    content_type=0
    Stack Should Survive

Forged Record With A Connection ID Is Dropped Silently
    [Documentation]    RFC 9146, 6: with connection IDs, an alert is no longer allowed.
    [Tags]    id:PROT-809    on:1.2
    Peer Uses Connection ID
    Only If The Stack    wants a connection ID
    Peer Sends    application data    ciphertext=flipped at -1
    Stack Should Drop The Data
    Peer Sends    application data    ciphertext=flipped at -1
    Stack Should Carry On

Replayed Data With A Connection ID Is Accepted Only Once
    [Documentation]    RFC 9146, 6; RFC 9147, 4.5.1: the window holds for these records too.
    [Tags]    id:PROT-810    on:1.2    on:1.3
    Peer Uses Connection ID
    Only If The Stack    wants a connection ID
    Peer Sends    application data
    Peer Replays    application data
    Stack Should Accept The Data Once

Connection ID That Runs Past Its Extension Is Refused
    [Documentation]    RFC 9146, 3; RFC 5246, 7.2.2; RFC 8446, 6: its length claims one byte more than
    ...    there is.
    [Tags]    id:PROT-811    on:1.2    on:1.3
    Peer Uses Connection ID
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    cid    overstated
    Stack Should Refuse

New Connection ID Is Used At Once
    [Documentation]    RFC 9147, 9: with cid_immediate, it must be in all later records.
    [Tags]    id:PROT-812    on:1.3
    Peer Uses Connection ID
    Peer Sends    NewConnectionId
    Stack Should Carry On
    Stack Should Have Kept The Rule    the new connection ID is used

New Connection ID Without An Agreement Is Refused
    [Documentation]    RFC 9147, 9: the stack must abort.
    [Tags]    id:PROT-813    on:1.3
    Peer Sends    NewConnectionId
    Stack Should Refuse

Request For Connection IDs Without An Agreement Is Refused
    [Documentation]    RFC 9147, 9: the stack must abort.
    [Tags]    id:PROT-814    on:1.3
    Peer Sends    RequestConnectionId
    Stack Should Refuse
