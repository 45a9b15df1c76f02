*** Settings ***
Documentation       Messages that are left out, repeated, early or out of place. The peer's numbers,
...                 transcript and keys follow what it sends, so a stack that lets the departure pass
...                 completes the handshake.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    order    req:PRO-002


*** Variables ***
# The message with the peer's signature. The keys are the stack's role and version.
&{SIGNED}       client 1.2=ServerKeyExchange    client 1.3=CertificateVerify
...             server 1.2=CertificateVerify    server 1.3=CertificateVerify
# A message after the peer's hello that every handshake has. The keys are the stack's role and version.
&{PIECED}       client 1.2=Certificate    client 1.3=Certificate
...             server 1.2=ClientKeyExchange    server 1.3=Finished


*** Test Cases ***
Data Without A Finished Is Refused
    [Documentation]    RFC 6347, 4.1; RFC 9147, 5.8.1: no data may be taken before the peer's Finished.
    [Tags]    id:PROT-101    on:client    on:server    on:1.2    on:1.3
    Peer Omits    Finished
    Stack Should Refuse

Server Without A CertificateVerify Is Refused
    [Documentation]    RFC 8446, 4.4.3: without it, anybody can present the server's certificate.
    [Tags]    id:PROT-102    on:client    on:1.3
    Peer Omits    CertificateVerify
    Stack Should Refuse

Client Without A CertificateVerify Is Refused
    [Documentation]    RFC 5246, 7.4.8; RFC 8446, 4.4.3: without it, anybody can present the client's
    ...    certificate.
    [Tags]    id:PROT-103    on:server    on:1.2    on:1.3    about:mutual
    Configure DTLS    mutual=true
    Peer Omits    CertificateVerify
    Stack Should Refuse

Signature Without A Certificate Message Is Refused
    [Documentation]    RFC 5246, 7.4.2 and 7.4.6; RFC 8446, 4.4.2: the message must be sent, if only
    ...    with an empty list.
    [Tags]    id:PROT-104    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Omits    Certificate
    Stack Should Refuse

Peer That Skips Authentication Altogether Is Refused
    [Documentation]    RFC 5246, 7.4; RFC 8446, 4.4: it sends neither a certificate nor a signature.
    [Tags]    id:PROT-105    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Omits    Certificate
    Peer Omits    ${SIGNED}[${SIDE} ${DTLS}]
    Stack Should Refuse

Server Without A ServerKeyExchange Is Refused
    [Documentation]    RFC 5246, 7.4.3; RFC 8422, 5.4: a client that went on would lose forward secrecy.
    [Tags]    id:PROT-106    on:client    on:1.2
    Peer Omits    ServerKeyExchange
    Stack Should Refuse

Server Without A ServerHelloDone Is Refused
    [Documentation]    RFC 5246, 7.4.5: the client answers only after this message.
    [Tags]    id:PROT-107    on:client    on:1.2
    Peer Omits    ServerHelloDone
    Stack Should Refuse

Flight Without A ServerHello Is Refused
    [Documentation]    RFC 5246, 7.4: the flight starts with the Certificate.
    [Tags]    id:PROT-108    on:client    on:1.2
    Peer Omits    ServerHello
    Stack Should Refuse

Server Without EncryptedExtensions Is Refused
    [Documentation]    RFC 8446, 4.3.1: the message must follow the ServerHello at once.
    [Tags]    id:PROT-109    on:client    on:1.3
    Peer Omits    EncryptedExtensions
    Stack Should Refuse

Client Without A ClientKeyExchange Is Refused
    [Documentation]    RFC 5246, 7.4.7: it is always sent. The peer derives its keys from an empty
    ...    secret.
    [Tags]    id:PROT-110    on:server    on:1.2
    Peer Omits    ClientKeyExchange
    Stack Should Refuse

Finished Without A ChangeCipherSpec Is Refused
    [Documentation]    RFC 5246, 7.4.9: that is a fatal error. The peer sends its Finished and its data
    ...    in the clear.
    [Tags]    id:PROT-111    on:client    on:server    on:1.2
    Peer Omits    ChangeCipherSpec
    Stack Should Refuse

Malformed ChangeCipherSpec Is Refused
    [Documentation]    RFC 5246, 7.1: the message is the single byte 01, and this one is 02.
    [Tags]    id:PROT-112    on:client    on:server    on:1.2
    Peer Changes    ChangeCipherSpec    type    set to 02
    Stack Should Refuse

ChangeCipherSpec Before The Key Exchange Is Refused
    [Documentation]    RFC 5246, 7.1: the keys would come from an empty secret, as in CVE-2014-0224.
    [Tags]    id:PROT-113    on:server    on:1.2
    Peer Sends    ChangeCipherSpec    before=ClientKeyExchange
    Peer Omits    ChangeCipherSpec
    Stack Should Refuse

ChangeCipherSpec Before The Server Is Done Is Refused
    [Documentation]    RFC 5246, 7.1: the rest of the flight comes under keys from an empty secret.
    [Tags]    id:PROT-114    on:client    on:1.2
    Peer Sends    ChangeCipherSpec    before=ServerHelloDone
    Peer Omits    ChangeCipherSpec
    Stack Should Refuse

Finished Straight After The ServerHello Is Refused
    [Documentation]    RFC 5246, 7.3: the server acts as if it resumed a session that the client never
    ...    had.
    [Tags]    id:PROT-115    on:client    on:1.2
    Peer Sends    ChangeCipherSpec    before=Certificate
    Peer Sends    Finished    before=Certificate
    Peer Omits    Certificate
    Peer Omits    ServerKeyExchange
    Peer Omits    ServerHelloDone
    Peer Omits    ChangeCipherSpec
    Stack Should Refuse

Signature Before The Certificate Is Refused
    [Documentation]    RFC 5246, 7.4; RFC 8446, 4: messages in an unexpected order are a fatal error.
    [Tags]    id:PROT-116    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Sends    ${SIGNED}[${SIDE} ${DTLS}]    before=Certificate
    Peer Omits    ${SIGNED}[${SIDE} ${DTLS}]
    Stack Should Refuse

Key Exchange Before The Certificate Is Refused
    [Documentation]    RFC 5246, 7.4.7: the ClientKeyExchange must follow the client's certificate. The
    ...    second round has no extended master secret, so the order changes no key.
    [Tags]    id:PROT-117    on:server    on:1.2    about:mutual
    Configure DTLS    mutual=true
    Peer Sends    ClientKeyExchange    before=Certificate
    Peer Omits    ClientKeyExchange
    Stack Should Refuse
    Peer Changes    ClientHello    extended_master_secret    removed
    Peer Sends    ClientKeyExchange    before=Certificate
    Peer Omits    ClientKeyExchange
    Stack Should Refuse

CertificateVerify Before The Key Exchange Is Refused
    [Documentation]    RFC 5246, 7.4.8: the signature would not cover the client's key share.
    [Tags]    id:PROT-118    on:server    on:1.2    about:mutual
    Configure DTLS    mutual=true
    Peer Sends    CertificateVerify    before=ClientKeyExchange
    Peer Omits    CertificateVerify
    Stack Should Refuse

CertificateRequest Before The Certificate Is Refused
    [Documentation]    RFC 5246, 7.4.4: it follows the server's key exchange.
    [Tags]    id:PROT-119    on:client    on:1.2    about:mutual
    Configure DTLS    mutual=true
    Peer Sends    CertificateRequest    before=Certificate
    Peer Omits    CertificateRequest
    Stack Should Refuse

CertificateRequest After The Certificate Is Refused
    [Documentation]    RFC 8446, 4.3.2: it must follow EncryptedExtensions.
    [Tags]    id:PROT-120    on:client    on:1.3    about:mutual
    Configure DTLS    mutual=true
    Peer Omits    CertificateRequest
    Peer Sends    CertificateRequest    before=CertificateVerify
    Stack Should Refuse

Second ServerHello Is Refused
    [Documentation]    RFC 5246, 7.4: it comes as a new message, and is no resend.
    [Tags]    id:PROT-121    on:client    on:1.2
    Peer Repeats    ServerHello
    Stack Should Refuse

Second EncryptedExtensions Is Refused
    [Documentation]    RFC 8446, 4: it comes as a new message, and is no resend.
    [Tags]    id:PROT-122    on:client    on:1.3
    Peer Repeats    EncryptedExtensions
    Stack Should Refuse

Second Certificate Is Refused
    [Documentation]    RFC 5246, 7.4; RFC 8446, 4: a stack might check one chain, and take the key of
    ...    the other.
    [Tags]    id:PROT-123    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Repeats    Certificate
    Stack Should Refuse

Second Signed Message Is Refused
    [Documentation]    RFC 5246, 7.4; RFC 8446, 4: the ServerKeyExchange or CertificateVerify comes
    ...    twice.
    [Tags]    id:PROT-124    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Repeats    ${SIGNED}[${SIDE} ${DTLS}]
    Stack Should Refuse

Second CertificateRequest Is Refused
    [Documentation]    RFC 5246, 7.4; RFC 8446, 4: it comes as a new message, and is no resend.
    [Tags]    id:PROT-125    on:client    on:1.2    on:1.3    about:mutual
    Configure DTLS    mutual=true
    Peer Repeats    CertificateRequest
    Stack Should Refuse

Second ClientKeyExchange Is Refused
    [Documentation]    RFC 5246, 7.4: it comes as a new message, and is no resend. The second round has
    ...    no extended master secret, so it changes no key.
    [Tags]    id:PROT-126    on:server    on:1.2
    Peer Repeats    ClientKeyExchange
    Stack Should Refuse
    Peer Changes    ClientHello    extended_master_secret    removed
    Peer Repeats    ClientKeyExchange
    Stack Should Refuse

Second HelloRetryRequest Is Refused
    [Documentation]    RFC 9147, 5.1: the client must abort.
    [Tags]    id:PROT-127    on:client    on:1.3
    Peer Asks For A Cookie
    Peer Sends    HelloRetryRequest    before=ServerHello
    Stack Should Abort

Message Of An Unknown Type Is Refused
    [Documentation]    RFC 5246, 7.4; RFC 8446, 4: a handshake message of type 99 comes in the middle of
    ...    the handshake.
    [Tags]    id:PROT-128    on:client    on:server    on:1.2    on:1.3
    Peer Sends    unknown message    before=${PIECED}[${SIDE} ${DTLS}]
    Stack Should Refuse

ClientHello From A Server Is Refused
    [Documentation]    RFC 5246, 7.4; RFC 8446, 4: only a client sends it.
    [Tags]    id:PROT-129    on:client    on:1.2    on:1.3
    Peer Sends    ClientHello    before=Certificate
    Stack Should Refuse

ServerHello From A Client Is Refused
    [Documentation]    RFC 5246, 7.4; RFC 8446, 4: only a server sends it.
    [Tags]    id:PROT-130    on:server    on:1.2    on:1.3
    Peer Sends    ServerHello    before=${PIECED}[${SIDE} ${DTLS}]
    Stack Should Refuse

Certificate That Nobody Asked For Is Refused
    [Documentation]    RFC 5246, 7.4.6; RFC 8446, 4.4.2: a client sends one only on request.
    [Tags]    id:PROT-131    on:server    on:1.2    on:1.3
    Only If The Stack    asks for no certificate
    Peer Sends    Certificate    before=${PIECED}[${SIDE} ${DTLS}]
    Stack Should Refuse

CertificateVerify From A Server Is Refused
    [Documentation]    RFC 5246, 7.4.8: in this version only a client sends it.
    [Tags]    id:PROT-132    on:client    on:1.2
    Peer Sends    CertificateVerify    before=ServerHelloDone
    Stack Should Refuse

CertificateStatus That Was Not Agreed Is Refused
    [Documentation]    RFC 6066, 8: the ServerHello didn't announce it.
    [Tags]    id:PROT-133    on:client    on:1.2
    Peer Sends    CertificateStatus    before=ServerKeyExchange    body=01 000001 00
    Stack Should Refuse

Ticket That Was Not Agreed Is Refused
    [Documentation]    RFC 5077, 3.3: the ServerHello didn't announce it.
    [Tags]    id:PROT-134    on:client    on:1.2
    Peer Sends    NewSessionTicket    before=ChangeCipherSpec
    Stack Should Refuse

EncryptedExtensions Of The Later Version Is Refused
    [Documentation]    RFC 5246, 7.4: this version has no such message.
    [Tags]    id:PROT-135    on:client    on:1.2
    Peer Sends    EncryptedExtensions    before=Certificate
    Stack Should Refuse

ServerHelloDone Of The Earlier Version Is Refused
    [Documentation]    RFC 9147, 5.2: this version has no such message.
    [Tags]    id:PROT-136    on:client    on:1.3
    Peer Sends    ServerHelloDone    before=Finished
    Stack Should Refuse

ClientKeyExchange Of The Earlier Version Is Refused
    [Documentation]    RFC 9147, 5.2: this version has no such message.
    [Tags]    id:PROT-137    on:server    on:1.3
    Peer Sends    ClientKeyExchange    before=Finished
    Stack Should Refuse

EndOfEarlyData Is Refused
    [Documentation]    RFC 9147, 5.6: DTLS has no such message.
    [Tags]    id:PROT-138    on:server    on:1.3
    Peer Sends    EndOfEarlyData    before=Finished
    Stack Should Refuse

KeyUpdate Before The Finished Is Refused
    [Documentation]    RFC 8446, 4.6.3: the receiver must end the connection.
    [Tags]    id:PROT-139    on:client    on:server    on:1.3
    Peer Sends    KeyUpdate    before=Finished
    Stack Should Refuse

Ticket Before The Finished Is Refused
    [Documentation]    RFC 8446, 4.6.1: a ticket comes only after the handshake.
    [Tags]    id:PROT-140    on:client    on:1.3
    Peer Sends    NewSessionTicket    before=Finished
    Stack Should Refuse

Renegotiation Is Refused
    [Documentation]    RFC 8446, 4.1.2: a ClientHello under the session's keys must end the connection.
    [Tags]    id:PROT-141    on:server    on:1.3
    Peer Sends    ClientHello
    Stack Should Refuse

Finished After The Handshake Is Refused
    [Documentation]    RFC 8446, 4: it comes as a new message, under the session's keys.
    [Tags]    id:PROT-142    on:client    on:server    on:1.3
    Peer Sends    Finished
    Stack Should Refuse

Ticket From A Client Is Refused
    [Documentation]    RFC 8446, 4.6.1: only a server issues tickets.
    [Tags]    id:PROT-143    on:server    on:1.3
    Peer Sends    NewSessionTicket
    Stack Should Refuse

HelloRequest Does No Harm
    [Documentation]    RFC 5246, 7.4.1.1: the client may ignore it, decline or renegotiate.
    [Tags]    id:PROT-144    on:client    on:1.2
    Peer Sends    HelloRequest
    Stack Should Survive
