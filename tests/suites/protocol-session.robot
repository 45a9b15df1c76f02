*** Settings ***
Documentation       ACKs, key updates, tickets and alerts.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    session    req:PRO-008


*** Variables ***
# A message after the peer's hello that every handshake has. The keys are the stack's role and version.
&{PIECED}       client 1.2=Certificate    client 1.3=Certificate
...             server 1.2=ClientKeyExchange    server 1.3=Finished


*** Test Cases ***
Client's Last Flight Is Acknowledged
    [Documentation]    RFC 9147, 7 and 7.1: nothing else answers it, and an ACK names only handshake
    ...    records that came.
    [Tags]    id:PROT-701    on:server    on:1.3
    Stack Should Carry On
    Stack Should Have Kept The Rule    ACKs name only handshake records that came

Lost ACK Is Sent Again
    [Documentation]    RFC 9147, 5.8.1: the server must answer a resend of the client's last flight.
    [Tags]    id:PROT-702    on:server    on:1.3
    Peer Ignores    ACK
    Stack Should Carry On
    Stack Should Have Sent    ACK    times=2

ACK Before The Client's Flight Is Accepted
    [Documentation]    RFC 9147, 7.1: a client may acknowledge a flight before it answers.
    [Tags]    id:PROT-703    on:server    on:1.3
    Peer Sends    ACK    before=Finished
    Stack Should Carry On

ACK Of Part Of A Flight Is Accepted
    [Documentation]    RFC 9147, 7.2: it names only the first record, as after a loss.
    [Tags]    id:PROT-704    on:server    on:1.3
    Peer Sends    ACK    before=Finished
    Peer Changes    ACK    record_numbers    cut to 16
    Stack Should Carry On

Empty ACK Is Accepted
    [Documentation]    RFC 9147, 7: it names no record, and asks for a resend.
    [Tags]    id:PROT-705    on:client    on:server    on:1.3
    Peer Sends    ACK    before=Finished    body=0000
    Stack Should Carry On

Acknowledged Flight Is Not Resent
    [Documentation]    RFC 9147, 7.2: the server must cancel its resends. The peer acknowledges all, and
    ...    never answers.
    [Tags]    id:PROT-706    on:server    on:1.3
    Peer Sends    ACK    before=Finished
    Peer Omits    Finished
    Stack Should Refuse
    Stack Should Have Kept The Rule    what is acknowledged is not resent

Acknowledged Finished Is Not Resent
    [Documentation]    RFC 9147, 7.2: the client must cancel its resends.
    [Tags]    id:PROT-707    on:client    on:1.3
    Peer Waits    4
    Stack Should Carry On
    Stack Should Have Kept The Rule    what is acknowledged is not resent

Late ACK Is Tolerated
    [Documentation]    RFC 9147, 7.2: it names a record of the handshake again, after the handshake.
    [Tags]    id:PROT-708    on:client    on:server    on:1.3
    Peer Sends    ACK    body=0010 0000000000000002 0000000000000000
    Stack Should Carry On

ACK Of Records That Were Never Sent Does No Harm
    [Documentation]    RFC 9147, 7: it names the highest epoch and sequence number, during the handshake
    ...    and then after it.
    [Tags]    id:PROT-709    on:client    on:server    on:1.3
    Peer Sends    ACK    before=Finished    body=0010 ff*16
    Stack Should Survive
    Peer Sends    ACK    body=0010 ff*16
    Stack Should Survive

ACK With Half A Record Number Does No Harm
    [Documentation]    RFC 9147, 7: each has 16 bytes.
    [Tags]    id:PROT-710    on:client    on:server    on:1.3
    Peer Sends    ACK    body=0008 00*8
    Stack Should Survive

ACK That Runs Past Its Record Does No Harm
    [Documentation]    RFC 9147, 7: its list claims 65,520 bytes, and has 16.
    [Tags]    id:PROT-711    on:client    on:server    on:1.3
    Peer Sends    ACK    body=fff0 00*16
    Stack Should Survive

ACK Of A Thousand Records Does No Harm
    [Documentation]    RFC 9147, 7: the list fills a record.
    [Tags]    id:PROT-712    on:client    on:server    on:1.3
    Peer Sends    ACK    body=3e80 00*16000
    Stack Should Survive

ACK Of The Later Version Does No Harm
    [Documentation]    RFC 6347, 4.1.2.7: this version has no such record.
    [Tags]    id:PROT-713    on:client    on:server    on:1.2
    Peer Sends    ACK    body=0000
    Stack Should Survive

KeyUpdate Is Acknowledged And Followed
    [Documentation]    RFC 9147, 8: the peer's later data comes under its new keys.
    [Tags]    id:PROT-714    on:client    on:server    on:1.3
    Peer Sends    KeyUpdate
    Stack Should Carry On
    Stack Should Have Kept The Rule    messages after the handshake are acknowledged

Request For A KeyUpdate Is Met
    [Documentation]    RFC 8446, 4.6.3: the stack must send its own before its next data.
    [Tags]    id:PROT-715    on:client    on:server    on:1.3
    Peer Sends    KeyUpdate    body=01
    Stack Should Carry On
    Stack Should Have Sent    KeyUpdate

Epochs Go On Past Their Two Bits
    [Documentation]    RFC 9147, 4.2.2 and 8: after five updates, a header's bits have come round again.
    [Tags]    id:PROT-716    on:client    on:server    on:1.3
    Peer Sends    KeyUpdate
    Peer Sends    KeyUpdate
    Peer Sends    KeyUpdate
    Peer Sends    KeyUpdate
    Peer Sends    KeyUpdate
    Stack Should Carry On
    Stack Should Have Kept The Rule    messages after the handshake are acknowledged

Old Keys Are Kept Until The New Ones Are Used
    [Documentation]    RFC 9147, 8: the ACK of a KeyUpdate may be lost, so data under the old keys must
    ...    still be read.
    [Tags]    id:PROT-717    on:client    on:server    on:1.3
    Peer Sends    KeyUpdate
    Peer Sends    application data    epoch=3
    Stack Should Accept The Data Once

KeyUpdate With An Unknown Request Is Refused
    [Documentation]    RFC 8446, 4.6.3: any value but 0 and 1 must end the connection.
    [Tags]    id:PROT-718    on:client    on:server    on:1.3
    Peer Sends    KeyUpdate    body=02
    Stack Should Refuse

KeyUpdate Of The Wrong Length Is Refused
    [Documentation]    RFC 8446, 4.6.3 and 6: it has no byte, and then two.
    [Tags]    id:PROT-719    on:client    on:server    on:1.3
    Peer Sends    KeyUpdate
    Peer Changes    KeyUpdate    body    empty
    Stack Should Refuse
    Peer Sends    KeyUpdate    body=0000
    Stack Should Refuse

Ticket With An Unknown Extension Is Acknowledged
    [Documentation]    RFC 8446, 4.6.1; RFC 9147, 7.1: the client must ignore the extension, and may
    ...    ignore the ticket.
    [Tags]    id:PROT-720    on:client    on:1.3
    Peer Sends    NewSessionTicket
    Peer Adds Extension    NewSessionTicket    fafa    0102
    Stack Should Carry On
    Stack Should Have Kept The Rule    messages after the handshake are acknowledged

Malformed Ticket Does No Harm
    [Documentation]    RFC 8446, 4.6.1: its length runs past the message. A client without resumption
    ...    need not read it.
    [Tags]    id:PROT-721    on:client    on:1.3
    Peer Sends    NewSessionTicket
    Peer Changes    NewSessionTicket    ticket    overstated
    Stack Should Survive

Fatal Alert Ends The Handshake
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6.2: the peer goes on as if it had sent none.
    [Tags]    id:PROT-722    on:client    on:server    on:1.2    on:1.3
    Peer Sends    Alert    before=${PIECED}[${SIDE} ${DTLS}]
    Stack Should Refuse

Data After A Fatal Alert Is Refused
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6: no more may be received on that connection.
    [Tags]    id:PROT-723    on:client    on:server    on:1.2    on:1.3
    Peer Sends    Alert
    Stack Should Refuse

Data After A Closure Alert Is Refused
    [Documentation]    RFC 5246, 7.2.1; RFC 8446, 6.1: it must be ignored.
    [Tags]    id:PROT-724    on:client    on:server    on:1.2    on:1.3
    Peer Sends    Alert    body=0100
    Stack Should Refuse

Error Alert Marked As A Warning Is Fatal
    [Documentation]    RFC 8446, 6: handshake_failure is an error, whatever its level says.
    [Tags]    id:PROT-725    on:client    on:server    on:1.3
    Peer Sends    Alert    body=0128
    Stack Should Refuse

Unknown Alert Is Fatal
    [Documentation]    RFC 8446, 6: it must be treated as an error, though it is marked as a warning.
    [Tags]    id:PROT-726    on:client    on:server    on:1.3
    Peer Sends    Alert    body=01fe
    Stack Should Refuse

Alert Of The Wrong Length Does No Harm
    [Documentation]    RFC 5246, 7.2; RFC 8446, 5.1: it has one byte, and then 100.
    [Tags]    id:PROT-727    on:client    on:server    on:1.2    on:1.3
    Peer Sends    Alert    body=02
    Stack Should Survive
    Peer Sends    Alert    body=0100*50
    Stack Should Survive

Forged Alert Does No Harm
    [Documentation]    RFC 6347, 4.1; RFC 9147, 4.2.1: it comes in the clear after the handshake. A
    ...    stack should drop it, but need not.
    [Tags]    id:PROT-728    on:client    on:server    on:1.2    on:1.3
    Peer Sends    Alert    epoch=0
    Stack Should Survive
