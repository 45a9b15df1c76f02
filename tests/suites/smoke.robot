*** Settings ***
Documentation       Shows in a few seconds that the bench works from end to end.

Library             aerorig.keywords.Aerorig

Test Tags           smoke


*** Test Cases ***
Targets Give The Known Answers
    [Documentation]    The algorithms of this suite agree with other implementations.
    [Tags]    id:SMOKE-01    req:ALG-001    about:agent
    Known Answers Should Hold    X25519MLKEM768    ECDSA-P384    ML-DSA-65

Post-Quantum Handshake Completes On VHF
    [Documentation]    A hybrid key exchange with an ML-DSA certificate completes, between agents with
    ...    no resend, and a message then crosses each way.
    [Tags]    id:SMOKE-02    req:HSK-001    req:HSK-004    vhf    about:hybrid-kex    about:post-quantum-cert
    Use Link    vhf
    ${used} =    Prefer DTLS    dtls=1.3    kex=X25519MLKEM768    cert=ML-DSA-65
    Complete Handshake
    Negotiated Algorithms Should Be    dtls=${used.dtls}    kex=${used.kex}    cert=${used.cert}
    Only For The Agent    both    DTLS Should Not Have Resent
    Send Message    client    REQUEST CLIMB TO FL350
    Send Message    server    CLIMB TO AND MAINTAIN FL350

Hybrid Handshake Completes On HF
    [Documentation]    The aircraft logs on, and a hybrid key exchange completes, between agents with no resend.
    [Tags]    id:SMOKE-03    req:HSK-002    hf    about:hybrid-kex
    Use Link    hf    rate=1800
    Prefer DTLS    dtls=1.3    kex=X25519MLKEM768    cert=ECDSA-P384
    Complete Handshake
    Only For The Agent    both    DTLS Should Not Have Resent

Aircraft Rejects A Certificate From An Unknown Authority
    [Documentation]    It sends no Finished, and no application data crosses.
    [Tags]    id:SMOKE-04    req:SEC-001    vhf    security    about:client
    Use Link    vhf
    Start Server    issuer=untrusted
    Handshake Should Be Refused By    client    unknown_ca

Default Handshake Completes On VHF
    [Documentation]    With the bench's own DTLS settings, the handshake completes and the client's
    ...    message arrives, unreadable on the air.
    [Tags]    id:SMOKE-05    req:SEC-003    vhf
    Use Link    vhf
    Complete Handshake
    Send Message    client    REQUEST CLIMB TO FL350
    Text Should Not Have Been On The Air    CLIMB TO FL350
