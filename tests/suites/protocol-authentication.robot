*** Settings ***
Documentation       Wrong Finished messages, signatures and Certificate messages. The security suite has
...                 the certificates that are well formed and must not be trusted.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    authentication    req:PRO-005


*** Variables ***
# The message with the peer's signature. The keys are the stack's role and version.
&{SIGNED}       client 1.2=ServerKeyExchange    client 1.3=CertificateVerify
...             server 1.2=CertificateVerify    server 1.3=CertificateVerify


*** Test Cases ***
Finished With A Wrong First Byte Is Refused
    [Documentation]    RFC 5246, 7.4.9; RFC 8446, 4.4.4: its record is sound, and its content is not.
    [Tags]    id:PROT-401    on:client    on:server    on:1.2    on:1.3
    Peer Changes    Finished    verify_data    flipped at 0
    Stack Should Refuse

Finished With A Wrong Last Byte Is Refused
    [Documentation]    RFC 5246, 7.4.9; RFC 8446, 4.4.4: the comparison must reach the end.
    [Tags]    id:PROT-402    on:client    on:server    on:1.2    on:1.3
    Peer Changes    Finished    verify_data    flipped at -1
    Stack Should Refuse

Empty Finished Is Refused
    [Documentation]    RFC 5246, 7.4.9; RFC 8446, 4.4.4: a comparison of no bytes would hold.
    [Tags]    id:PROT-403    on:client    on:server    on:1.2    on:1.3
    Peer Changes    Finished    verify_data    empty
    Stack Should Refuse

Finished That Lacks Its Last Byte Is Refused
    [Documentation]    RFC 5246, 7.4.9; RFC 8446, 4.4.4: the bytes that it has are right.
    [Tags]    id:PROT-404    on:client    on:server    on:1.2    on:1.3
    Peer Changes    Finished    verify_data    shortened
    Stack Should Refuse

Finished With A Byte Too Many Is Refused
    [Documentation]    RFC 5246, 7.4.9; RFC 8446, 4.4.4: the bytes before it are right.
    [Tags]    id:PROT-405    on:client    on:server    on:1.2    on:1.3
    Peer Changes    Finished    verify_data    lengthened
    Stack Should Refuse

Finished In The Clear Is Refused
    [Documentation]    RFC 5246, 7.4.9; RFC 9147, 6.1: it is right, but comes in epoch 0.
    [Tags]    id:PROT-406    on:client    on:server    on:1.2    on:1.3
    Peer Seals    Finished    epoch=0
    Stack Should Refuse

Finished Under The Session's Keys Is Refused
    [Documentation]    RFC 9147, 6.1: it belongs in epoch 2, and comes in epoch 3.
    [Tags]    id:PROT-407    on:client    on:server    on:1.3
    Peer Seals    Finished    epoch=3
    Stack Should Refuse

Server's Flight In The Clear Is Refused
    [Documentation]    RFC 9147, 6.1: all that follows the ServerHello belongs in epoch 2.
    [Tags]    id:PROT-408    on:client    on:1.3
    Peer Seals    EncryptedExtensions    epoch=0
    Peer Seals    Certificate    epoch=0
    Peer Seals    CertificateVerify    epoch=0
    Stack Should Refuse

Client's Certificate In The Clear Is Refused
    [Documentation]    RFC 9147, 6.1: it belongs in epoch 2.
    [Tags]    id:PROT-409    on:server    on:1.3    about:mutual
    Configure DTLS    mutual=true
    Peer Seals    Certificate    epoch=0
    Stack Should Refuse

Wrong Signature Is Refused
    [Documentation]    RFC 5246, 7.4.3 and 7.4.8; RFC 8446, 4.4.3: one bit is changed, and the Finished
    ...    covers the change.
    [Tags]    id:PROT-410    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    signature    flipped at 10
    Stack Should Refuse

Empty Signature Is Refused
    [Documentation]    RFC 5246, 7.4.3 and 7.4.8; RFC 8446, 4.4.3: there is nothing to verify.
    [Tags]    id:PROT-411    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    signature    empty
    Stack Should Refuse

Signature Of Zeros Is Refused
    [Documentation]    RFC 5246, 7.4.3 and 7.4.8; RFC 8446, 4.4.3: it is all zeros, and then ECDSA's r =
    ...    s = 0 of CVE-2022-21449.
    [Tags]    id:PROT-412    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    signature    zeros
    Stack Should Refuse
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    signature    set to 3006 020100 020100
    Stack Should Refuse

Signature That Lacks Its Last Byte Is Refused
    [Documentation]    RFC 5246, 7.4.3 and 7.4.8; RFC 8446, 4.4.3: the lengths around it agree.
    [Tags]    id:PROT-413    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    signature    shortened
    Stack Should Refuse

Signature That Runs Past Its Message Is Refused
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6: its length claims one byte more than there is.
    [Tags]    id:PROT-414    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    signature    overstated
    Stack Should Refuse

Byte After The Signature Is Refused
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6: the message is longer than its format.
    [Tags]    id:PROT-415    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    body    lengthened
    Stack Should Refuse

Signature Scheme That Does Not Exist Is Refused
    [Documentation]    RFC 5246, 7.4.3 and 7.4.8; RFC 8446, 4.4.3: the signature itself is the key's
    ...    usual one.
    [Tags]    id:PROT-416    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    algorithm    set to 0a0a
    Stack Should Refuse

Signature Scheme That Was Not Offered Is Refused
    [Documentation]    RFC 5246, 7.4.3 and 7.4.8; RFC 8446, 4.4.3: the peer takes one that its key can
    ...    make, if the stack leaves any.
    [Tags]    id:PROT-417    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Chooses An Unoffered    signature scheme
    Stack Should Refuse

Signature Scheme That Does Not Fit The Key Is Refused
    [Documentation]    RFC 8446, 4.2.3 and 4.4.3: a scheme names its curve. With ECDSA, the signature is
    ...    right for the other hash.
    [Tags]    id:PROT-418    on:client    on:server    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    CertificateVerify    algorithm    flipped at 0
    Stack Should Refuse

Signature With SHA-1 Is Refused
    [Documentation]    RFC 8446, 4.4.3: it must not be used. With ECDSA, the signature is right for that
    ...    hash.
    [Tags]    id:PROT-419    on:client    on:server    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    CertificateVerify    algorithm    set to 0203
    Stack Should Refuse

Signature With MD5 Is Refused
    [Documentation]    RFC 9155, 4 and 5: the receiver must abort. With ECDSA or RSA, the signature is
    ...    right for that hash.
    [Tags]    id:PROT-420    on:client    on:server    on:1.2    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    ${SIGNED}[${SIDE} ${DTLS}]    algorithm    starting with 01
    Stack Should Refuse

Empty List Of Certificates From A Server Is Refused
    [Documentation]    RFC 5246, 7.4.2; RFC 8446, 4.4.2.4: the client must abort.
    [Tags]    id:PROT-421    on:client    on:1.2    on:1.3
    Peer Changes    Certificate    certificate_list    empty
    Stack Should Refuse

Certificate Of No Bytes Is Refused
    [Documentation]    RFC 5246, 7.4.2; RFC 8446, 4.4.2: an entry has at least one.
    [Tags]    id:PROT-422    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    Certificate    cert_data    empty
    Stack Should Refuse

Half A Certificate Is Refused
    [Documentation]    RFC 5246, 7.4.2; RFC 8446, 4.4.2.4: its DER ends early, and the lengths around it
    ...    agree.
    [Tags]    id:PROT-423    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    Certificate    cert_data    halved
    Stack Should Refuse

Certificates That Run Past Their Message Are Refused
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6: the list's length claims one byte more than there
    ...    is.
    [Tags]    id:PROT-424    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    Certificate    certificate_list    overstated
    Stack Should Refuse

Byte After The Certificates Is Refused
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6: the message is longer than its format.
    [Tags]    id:PROT-425    on:client    on:server    on:1.2    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    Certificate    body    lengthened
    Stack Should Refuse

Certificate With The Wrong Request Context Is Refused
    [Documentation]    RFC 8446, 4.4.2 and 6: in a handshake the context is empty.
    [Tags]    id:PROT-426    on:client    on:server    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    Certificate    context    set to 5a
    Stack Should Refuse

Unsolicited Extension In A Certificate Is Refused
    [Documentation]    RFC 8446, 4.4.2 and 4.2: it must answer one that the stack sent.
    [Tags]    id:PROT-427    on:client    on:server    on:1.3    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Adds Extension    Certificate    fafa
    Stack Should Refuse

ServerHelloDone With Content Is Refused
    [Documentation]    RFC 5246, 7.4.5 and 7.2.2: the message is empty.
    [Tags]    id:PROT-428    on:client    on:1.2
    Peer Changes    ServerHelloDone    body    lengthened
    Stack Should Refuse
