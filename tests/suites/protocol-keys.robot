*** Settings ***
Documentation       Malformed keys and ciphertexts. A test that names a kind of key exchange runs once
...                 for each of that kind in the bench file. The drafts are draft-ietf-tls-mlkem and
...                 draft-ietf-tls-ecdhe-mlkem.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    keys    req:PRO-004


*** Variables ***
# The message with the peer's key share. The keys are the stack's role and version.
&{SHARE}        client 1.2=ServerKeyExchange    client 1.3=ServerHello
...             server 1.2=ClientKeyExchange    server 1.3=ClientHello
# A point of order 8 on Curve25519.
${ORDER_8}      e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800


*** Test Cases ***
Empty Key Share Is Refused
    [Documentation]    RFC 8422, 5.4; RFC 8446, 4.2.8: a share has at least one byte.
    [Tags]    id:PROT-301    on:client    on:server    on:1.2    on:1.3
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    key_exchange    empty
    Stack Should Abort

Group That Was Not Offered Is Refused
    [Documentation]    RFC 8422, 5.4; RFC 8446, 4.2.8: the server must choose from the client's list.
    [Tags]    id:PROT-302    on:client    on:1.2    on:1.3
    Peer Chooses An Unoffered    group
    Stack Should Abort

Curve Given By Its Parameters Is Refused
    [Documentation]    RFC 8422, 5.4: only named curves are left.
    [Tags]    id:PROT-303    on:client    on:1.2
    Use Each Key Exchange With    a curve    hybrid=false
    Peer Changes    ServerKeyExchange    curve_type    set to 01
    Stack Should Abort

Byte After The Client's Key Share Is Refused
    [Documentation]    RFC 5246, 7.2.2: the message is longer than its format.
    [Tags]    id:PROT-304    on:server    on:1.2
    Peer Changes    ClientKeyExchange    body    lengthened
    Stack Should Abort

Point Off The Curve Is Refused
    [Documentation]    RFC 8422, 5.11; RFC 8446, 4.2.8.2: a stack that uses it gives its private key
    ...    away in pieces.
    [Tags]    id:PROT-305    on:client    on:server    on:1.2    on:1.3
    Use Each Key Exchange With    a curve    hybrid=false
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    point    flipped at -1
    Stack Should Abort

Point At Infinity Is Refused
    [Documentation]    RFC 8422, 5.11; RFC 8446, 4.2.8.2: it is the single byte 00.
    [Tags]    id:PROT-306    on:client    on:server    on:1.2    on:1.3
    Use Each Key Exchange With    a curve    hybrid=false
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    point    set to 00
    Stack Should Abort

Point With Zero Coordinates Is Refused
    [Documentation]    RFC 8422, 5.11; RFC 8446, 4.2.8.2: some libraries take it for the point at
    ...    infinity.
    [Tags]    id:PROT-307    on:client    on:server    on:1.2    on:1.3
    Use Each Key Exchange With    a curve    hybrid=false
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    point    zeros
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    point    starting with 04
    Stack Should Abort

Point In An Unknown Form Is Refused
    [Documentation]    RFC 8422, 5.4.1; RFC 8446, 4.2.8.2: its first byte must be 04.
    [Tags]    id:PROT-308    on:client    on:server    on:1.2    on:1.3
    Use Each Key Exchange With    a curve    hybrid=false
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    point    starting with 05
    Stack Should Abort

Point Of The Wrong Length Is Refused
    [Documentation]    RFC 8422, 5.4.1; RFC 8446, 4.2.8.2: it is a byte short, and then a byte long.
    [Tags]    id:PROT-309    on:client    on:server    on:1.2    on:1.3
    Use Each Key Exchange With    a curve    hybrid=false
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    point    shortened
    Stack Should Abort
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    point    lengthened
    Stack Should Abort

X25519 Key Of Zeros Is Refused
    [Documentation]    RFC 8422, 5.11; RFC 8446, 7.4.2: the secret would be all zeros. The peer goes on
    ...    with that.
    [Tags]    id:PROT-310    on:client    on:server    on:1.2    on:1.3
    Use Each Key Exchange With    X25519    hybrid=false
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    x25519    zeros
    Stack Should Abort

X25519 Key Of Small Order Is Refused
    [Documentation]    RFC 8422, 5.11; RFC 8446, 7.4.2: this point of order 8 also gives a secret of
    ...    zeros.
    [Tags]    id:PROT-311    on:client    on:server    on:1.2    on:1.3
    Use Each Key Exchange With    X25519    hybrid=false
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    x25519    set to ${ORDER_8}
    Stack Should Abort

X25519 Key Of The Wrong Length Is Refused
    [Documentation]    RFC 8422, 5.11; RFC 8446, 4.2.8.2: it has 31 bytes, and then 33.
    [Tags]    id:PROT-312    on:client    on:server    on:1.2    on:1.3
    Use Each Key Exchange With    X25519    hybrid=false
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    x25519    shortened
    Stack Should Abort
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    x25519    lengthened
    Stack Should Abort

ML-KEM Key With A First Coefficient Of The Modulus Is Refused
    [Documentation]    draft-ietf-tls-mlkem, 4.2; FIPS 203, 7.2: each coefficient must be below 3329.
    [Tags]    id:PROT-313    on:server    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=false
    Peer Changes    ClientHello    coefficients    starting with 010d
    Stack Should Abort

ML-KEM Key With A Last Coefficient Of The Modulus Is Refused
    [Documentation]    draft-ietf-tls-mlkem, 4.2; FIPS 203, 7.2: the check must reach the last
    ...    polynomial's end.
    [Tags]    id:PROT-314    on:server    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=false
    Peer Changes    ClientHello    coefficients    ending in 10d0
    Stack Should Abort

ML-KEM Key With The Largest Coefficients Is Refused
    [Documentation]    draft-ietf-tls-mlkem, 4.2; FIPS 203, 7.2: a whole polynomial is 4095.
    [Tags]    id:PROT-315    on:server    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=false
    Peer Changes    ClientHello    coefficients    starting with ff*384
    Stack Should Abort

ML-KEM Key That Is Too Short Is Refused
    [Documentation]    draft-ietf-tls-mlkem, 4.2; FIPS 203, 7.2: it lacks one byte, and then half of
    ...    them.
    [Tags]    id:PROT-316    on:server    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=false
    Peer Changes    ClientHello    ml_kem    shortened
    Stack Should Abort
    Peer Changes    ClientHello    ml_kem    halved
    Stack Should Abort

ML-KEM Key That Is Too Long Is Refused
    [Documentation]    draft-ietf-tls-mlkem, 4.2; FIPS 203, 7.2: a byte follows a sound key.
    [Tags]    id:PROT-317    on:server    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=false
    Peer Changes    ClientHello    ml_kem    lengthened
    Stack Should Abort

ML-KEM Ciphertext That Is Too Short Is Refused
    [Documentation]    draft-ietf-tls-mlkem, 4.2: it lacks one byte, and then half of them.
    [Tags]    id:PROT-318    on:client    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=false
    Peer Changes    ServerHello    ml_kem    shortened
    Stack Should Abort
    Peer Changes    ServerHello    ml_kem    halved
    Stack Should Abort

ML-KEM Ciphertext That Is Too Long Is Refused
    [Documentation]    draft-ietf-tls-mlkem, 4.2: a byte follows a sound ciphertext.
    [Tags]    id:PROT-319    on:client    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=false
    Peer Changes    ServerHello    ml_kem    lengthened
    Stack Should Abort

Changed ML-KEM Ciphertext Gives Another Secret
    [Documentation]    FIPS 203, 7.3: one bit is changed, at the start and then at the end. Without
    ...    implicit rejection the secret would stay the same, and the handshake complete.
    [Tags]    id:PROT-320    on:client    on:1.3
    Use Each Key Exchange With    ML-KEM
    Peer Changes    ServerHello    ml_kem    flipped at 0
    Stack Should Refuse
    Peer Changes    ServerHello    ml_kem    flipped at -1
    Stack Should Refuse

Hybrid Whose ML-KEM Key Fails The Modulus Check Is Refused
    [Documentation]    draft-ietf-tls-ecdhe-mlkem, 4.2: the classical half is sound. The first
    ...    coefficient is 3329, and then the last.
    [Tags]    id:PROT-321    on:server    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=true
    Peer Changes    ClientHello    coefficients    starting with 010d
    Stack Should Abort
    Peer Changes    ClientHello    coefficients    ending in 10d0
    Stack Should Abort

Hybrid Whose X25519 Half Is Zeros Is Refused
    [Documentation]    draft-ietf-tls-ecdhe-mlkem, 4.3: the post-quantum half is sound, and the peer
    ...    goes on with both.
    [Tags]    id:PROT-322    on:client    on:server    on:1.3
    Use Each Key Exchange With    X25519    hybrid=true
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    x25519    zeros
    Stack Should Abort

Hybrid Whose Point Is Off The Curve Is Refused
    [Documentation]    draft-ietf-tls-ecdhe-mlkem, 4.2: the post-quantum half is sound.
    [Tags]    id:PROT-323    on:client    on:server    on:1.3
    Use Each Key Exchange With    a curve    hybrid=true
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    point    flipped at -1
    Stack Should Abort

Hybrid Without Its Post-Quantum Half Is Refused
    [Documentation]    draft-ietf-tls-ecdhe-mlkem, 4.1 and 4.2: a share has a fixed size.
    [Tags]    id:PROT-324    on:client    on:server    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=true
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    ml_kem    removed
    Stack Should Abort

Hybrid Without Its X25519 Half Is Refused
    [Documentation]    draft-ietf-tls-ecdhe-mlkem, 4.1 and 4.2: a share has a fixed size.
    [Tags]    id:PROT-325    on:client    on:server    on:1.3
    Use Each Key Exchange With    X25519    hybrid=true
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    x25519    removed
    Stack Should Abort

Hybrid Of The Wrong Length Is Refused
    [Documentation]    draft-ietf-tls-ecdhe-mlkem, 4.1 and 4.2: it is a byte short, and then a byte
    ...    long.
    [Tags]    id:PROT-326    on:client    on:server    on:1.3
    Use Each Key Exchange With    ML-KEM    hybrid=true
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    key_exchange    shortened
    Stack Should Abort
    Peer Changes    ${SHARE}[${SIDE} ${DTLS}]    key_exchange    lengthened
    Stack Should Abort
