*** Settings ***
Documentation       What a stack offers and accepts, held to the policy: the shipped default, or your
...                 own. A peer that can offer or choose anything probes it.
...                 See docs/reference/policy.md.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           policy    on:1.2    on:1.3


*** Test Cases ***
Only The Policy's Versions Are Offered Or Accepted
    [Documentation]    Policy [versions]; RFC 8996, 5: the peer has only a forbidden version.
    [Tags]    id:POLI-01    req:POL-001    on:client    on:server
    Stack Should Keep To The Policy    versions

Only The Policy's Cipher Suites Are Offered Or Accepted
    [Documentation]    Policy [suites]; RFC 9325, 4.1: a server is offered every forbidden suite. A
    ...    client's hello is read, and forbidden suites that it doesn't list are chosen for it.
    [Tags]    id:POLI-02    req:POL-002    on:client    on:server
    Stack Should Keep To The Policy    suites

Only The Policy's Groups Are Offered Or Accepted
    [Documentation]    Policy [groups]; RFC 8422, 5.1.1: likewise, for curves and other key exchanges.
    [Tags]    id:POLI-03    req:POL-003    on:client    on:server
    Stack Should Keep To The Policy    groups

Only The Policy's Signature Schemes Are Offered Or Accepted
    [Documentation]    Policy [signatures]; RFC 9155, 2 to 5: those that the stack asks for, signs
    ...    with, and takes from its peer.
    [Tags]    id:POLI-04    req:POL-004    on:client    on:server
    Stack Should Keep To The Policy    signatures

Older Handshake Has Its Safeguards
    [Documentation]    Policy [dtls12]; RFC 9325, 3.3 and 3.5: in DTLS 1.2 the stack has the extended
    ...    master secret and the renegotiation extension, and no compression.
    [Tags]    id:POLI-05    req:POL-005    on:client    on:server
    Stack Should Keep To The Policy    DTLS 1.2

Own Certificates Are Strong And Fit Their Purpose
    [Documentation]    Policy [certificates]; RFC 9325, 4.5; RFC 5280, 4.2.1: for a stack whose
    ...    certificates the rig doesn't issue.
    [Tags]    id:POLI-06    req:POL-006    on:client    on:server
    Stack Should Keep To The Policy    own certificates

Certificate For The Other Role Is Refused
    [Documentation]    RFC 5280, 4.2.1.12: its extended key usage is only that of the other side.
    [Tags]    id:POLI-07    req:POL-007    on:client    on:server    about:client-authentication
    Configure DTLS    ${PEER}_flaw=wrong-purpose    mutual=${{ $SIDE == "server" or None }}
    Handshake Should Be Refused By    ${SIDE}

Ground Certificate That May Not Sign Is Refused
    [Documentation]    RFC 5280, 4.2.1.3; RFC 5246, 7.4.2; RFC 8446, 4.4.2.2: its key usage lacks
    ...    digitalSignature.
    [Tags]    id:POLI-08    req:POL-007    about:client
    Stack Should Keep To The Policy    key usage

Aircraft Certificate That May Not Sign Is Refused
    [Documentation]    RFC 5280, 4.2.1.3; RFC 5246, 7.4.6; RFC 8446, 4.4.2.3: likewise.
    [Tags]    id:POLI-09    req:POL-007    about:server    about:client-authentication
    Start Client    flaw=wrong-key-usage
    Handshake Should Be Refused By    server

Certificate That A Leaf Has Issued Is Refused
    [Documentation]    RFC 5280, 4.2.1.9 and 6.1.4: its issuer has a trusted certificate, but is no
    ...    authority.
    [Tags]    id:POLI-10    req:POL-007    on:client    on:server    about:client-authentication
    Configure DTLS    ${PEER}_flaw=issued-by-a-leaf    mutual=${{ $SIDE == "server" or None }}
    Handshake Should Be Refused By    ${SIDE}

Server Does Not Amplify
    [Documentation]    Policy [cookies]; RFC 6347, 4.2.1; RFC 9147, 5.1: one hello comes from an address
    ...    that never answers. The server demands a cookie, or else sends little, resends included.
    [Tags]    id:POLI-11    req:POL-008    on:server
    Prefer DTLS    cookie=true
    Stack Should Keep To The Policy    amplification

Changed Cookie Is Not Accepted
    [Documentation]    RFC 6347, 4.2.1; RFC 9147, 5.1: the server goes on only if the cookie is valid.
    [Tags]    id:POLI-12    req:POL-009    on:server
    Prefer DTLS    cookie=true
    Stack Should Keep To The Policy    changed cookies

Cookie From Another Address Is Not Accepted
    [Documentation]    RFC 6347, 4.2.1; RFC 9147, 5.1 and 11: a cookie must depend on the client's
    ...    address, or one that an attacker got would serve for any victim.
    [Tags]    id:POLI-13    req:POL-009    on:server
    Prefer DTLS    cookie=true
    Stack Should Keep To The Policy    cookies from another address

Cookie In Another Hello Is Not Accepted
    [Documentation]    Policy [cookies], bound_to_hello; RFC 6347, 4.2.1: the second hello has another
    ...    random than the first.
    [Tags]    id:POLI-14    req:POL-009    on:server
    Prefer DTLS    cookie=true
    Stack Should Keep To The Policy    cookies in another hello

Randoms And Key Shares Are New After A Restart
    [Documentation]    Policy [freshness]; RFC 8446, 4.1.2 and C.1: the stack is started three times, and
    ...    meets the very same peer.
    [Tags]    id:POLI-15    req:POL-010    on:client    on:server
    Stack Should Keep To The Policy    freshness across starts

Randoms And Key Shares Are New For Each Client
    [Documentation]    Policy [freshness]; RFC 9325, 7.4: one start of the server takes three sessions.
    [Tags]    id:POLI-16    req:POL-010    on:server
    Stack Should Keep To The Policy    freshness within a start

Post-Quantum Key Exchange Is Not Given Up
    [Documentation]    Policy [post_quantum], key_exchange: a server is tempted with classical groups and
    ...    key shares. A client must rank its post-quantum group first, and keep it when unanswered.
    [Tags]    id:POLI-17    req:POL-011    on:client    on:server
    Stack Should Keep To The Policy    post-quantum key exchange

Post-Quantum Certificates Are Not Given Up
    [Documentation]    Policy [post_quantum], certificates: the stack neither asks for a classical
    ...    signature nor makes one.
    [Tags]    id:POLI-18    req:POL-011    on:client    on:server
    Stack Should Keep To The Policy    post-quantum certificates

Weak Certificate Is Refused
    [Documentation]    Policy [certificates]; RFC 8446, 4.4.2.4; RFC 9325, 4.5: a trusted root signs with
    ...    SHA-1, or has too short a key if the policy says to distrust that.
    [Tags]    id:POLI-19    req:POL-006    on:client    on:server    about:client-authentication
    Configure DTLS    mutual=${{ $SIDE == "server" or None }}
    Prefer DTLS    cert=ECDSA-P384
    Stack Should Keep To The Policy    weak certificates
