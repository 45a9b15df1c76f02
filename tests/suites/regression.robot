*** Settings ***
Documentation       Handshakes, messages, recovery and rejection, on VHF and on HF.
...
...                 Every test holds for any seed. A test that relies on a fault also checks that
...                 the fault happened. With your own stack, the bench's algorithms take the place of
...                 those that a test only prefers.

Library             aerorig.keywords.Aerorig

Test Tags           regression


*** Test Cases ***
Key Exchanges Complete On VHF
    [Documentation]    Classical, post-quantum and hybrid groups complete in both DTLS versions.
    ...    REG-17 does this with your own stack's.
    [Tags]    id:REG-01    req:HSK-001    req:HSK-003    req:HSK-007    vhf    handshake    about:agent
    [Template]    Handshake Should Complete Without Resends
    vhf    1.3    X25519    ECDSA-P256
    vhf    1.3    P-384    ECDSA-P384
    vhf    1.3    ML-KEM-512    ECDSA-P256
    vhf    1.3    ML-KEM-1024    ECDSA-P521
    vhf    1.3    X25519MLKEM768    ECDSA-P384
    vhf    1.3    SecP384r1MLKEM1024    ECDSA-P384
    vhf    1.2    P-384    ECDSA-P384
    vhf    1.2    ML-KEM-768    ECDSA-P384

Post-Quantum Certificates Complete On VHF
    [Documentation]    The aircraft verifies ML-DSA and Falcon certificates.
    [Tags]    id:REG-02    req:HSK-004    req:HSK-007    vhf    handshake    about:agent
    [Template]    Handshake Should Complete Without Resends
    vhf    1.3    X25519MLKEM768    ML-DSA-44
    vhf    1.3    X25519MLKEM768    ML-DSA-65
    vhf    1.3    X25519MLKEM768    ML-DSA-87
    vhf    1.3    X25519MLKEM768    Falcon-512
    vhf    1.2    X25519MLKEM768    ML-DSA-65

Each Key Exchange Of The Bench Completes
    [Documentation]    Each that the bench lists for your own stack, in turn.
    [Tags]    id:REG-17    req:HSK-003    handshake    on:vhf    on:1.2    on:1.3
    ${groups} =    Algorithms To Try    kex    P-256
    FOR    ${kex}    IN    @{groups}
        Configure DTLS    kex=${kex}
        Complete Handshake
        Negotiated Algorithms Should Be    dtls=${DTLS}    kex=${kex}
    END

Each Certificate Of The Bench Completes
    [Documentation]    Each kind that the bench lists for your own stack, in turn.
    [Tags]    id:REG-20    req:HSK-003    handshake    on:vhf    on:1.2    on:1.3
    ${signatures} =    Algorithms To Try    cert    RSA-2048
    FOR    ${cert}    IN    @{signatures}
        ${used} =    Prefer DTLS    cert=${cert}
        Complete Handshake
        Negotiated Algorithms Should Be    dtls=${DTLS}    cert=${used.cert}
    END

Hybrid Key Exchange Completes On VHF
    [Documentation]    Whatever the certificate is.
    [Tags]    id:REG-18    req:HSK-001    vhf    handshake    about:hybrid-kex
    Use Link    vhf
    ${used} =    Prefer DTLS    dtls=1.3    kex=SecP256r1MLKEM768
    Complete Handshake
    Negotiated Algorithms Should Be    kex=${used.kex}

Both Sides Are Authenticated On VHF
    [Documentation]    The ground verifies the aircraft's certificate too.
    [Tags]    id:REG-03    req:HSK-005    vhf    handshake    about:mutual
    Use Link    vhf
    Prefer DTLS    mutual=true    cert=ML-DSA-65    client_cert=ML-DSA-44
    Complete Handshake
    Client Should Have Been Authenticated
    Only For The Agent    both    DTLS Should Not Have Resent

Datagrams Keep To A Small MTU
    [Documentation]    With the hello spread over several datagrams, none exceeds the MTU.
    [Tags]    id:REG-04    req:HSK-006    vhf    handshake    about:agent
    Use Link    vhf
    Configure DTLS    kex=X25519MLKEM768    cert=ML-DSA-44    mtu=256
    Complete Handshake
    Measurement Should Be At Most    largest_datagram    256
    DTLS Should Not Have Resent

Controller And Pilot Exchange Messages On VHF
    [Documentation]    Messages of CPDLC's sizes arrive unchanged and can't be read on the air.
    ...    Each takes at most half of the 16 s that a European CPDLC round trip is allowed.
    [Tags]    id:REG-05    req:MSG-001    req:SEC-003    vhf    messages
    Use Link    vhf
    Complete Handshake
    Exchange CPDLC Messages    within_s=8

Link Recovers From Noise On VHF
    [Documentation]    Near the receiver's threshold frames are lost, and the link layer resends them.
    ...    It takes the agent's longest handshake to be sure of a loss.
    [Tags]    id:REG-06    req:REC-001    vhf    recovery    about:agent
    Use Link    vhf    snr_db=14    carrier_offset_hz=600    clock_offset_ppm=50
    ...    frame_octets=251    transmissions=15
    Configure DTLS    kex=X25519MLKEM768    cert=ML-DSA-87    mutual=true
    Complete Handshake
    Link Should Have Recovered Lost Frames

DTLS Recovers A Lost Datagram On VHF
    [Documentation]    The fourth datagram is lost above the link layer.
    [Tags]    id:REG-07    req:REC-003    vhf    recovery
    Use Link    vhf
    Prefer DTLS    kex=X25519MLKEM768    cert=ML-DSA-65
    Drop Datagrams    4
    Complete Handshake
    Datagrams Should Have Been Dropped
    DTLS Should Have Resent

Handshake Shares VHF With Other Traffic
    [Documentation]    Other stations take 40 % of the channel.
    [Tags]    id:REG-08    req:REC-005    vhf    load
    Use Link    vhf    load=0.4
    Complete Handshake

Aircraft Rejects A Certificate From An Unknown Authority
    [Documentation]    It sends no Finished, and no application data crosses. This runs on whichever
    ...    link the bench has, and can't be waived.
    [Tags]    id:REG-09    req:SEC-001    security    about:client    about:essential
    Prefer DTLS    cert=ML-DSA-65
    Start Server    issuer=untrusted
    Handshake Should Be Refused By    client    unknown_ca    certificate verify failed

Aircraft Rejects A Certificate For Another Name
    [Documentation]    A trusted authority issued it, but to somebody else. An aircraft that checks no
    ...    name takes any holder of that authority's certificates for the ground.
    [Tags]    id:REG-22    req:SEC-005    security    about:client
    Start Server    flaw=wrong-name
    Handshake Should Be Refused By    client    bad_certificate    hostname mismatch

Aircraft Rejects An Expired Or Forged Certificate
    [Documentation]    One ran out yesterday. On the other, the authority's signature is wrong by a bit.
    [Tags]    id:REG-23    req:SEC-004    req:SEC-008    security    about:client
    Start Server    flaw=expired
    Handshake Should Be Refused By    client    certificate_expired    certificate has expired
    Start Server    flaw=forged
    Handshake Should Be Refused By    client    decrypt_error or bad_certificate    certificate signature failure

Ground Rejects An Expired Or Forged Certificate
    [Documentation]    One ran out yesterday. On the other, the authority's signature is wrong by a bit.
    [Tags]    id:REG-24    req:SEC-004    req:SEC-008    security    about:server    about:client-authentication
    Start Client    flaw=expired
    Handshake Should Be Refused By    server    certificate_expired    certificate has expired
    Start Client    flaw=forged
    Handshake Should Be Refused By    server    decrypt_error or bad_certificate    certificate signature failure

Ground Rejects An Aircraft From An Unknown Authority
    [Documentation]    With mutual authentication, it is the server that must not complete.
    [Tags]    id:REG-10    req:SEC-002    req:HSK-005    security    about:server    about:client-authentication
    ...       about:essential
    Prefer DTLS    mutual=true    client_cert=ML-DSA-44
    Start Client    issuer=untrusted
    Handshake Should Be Refused By    server    unknown_ca    certificate verify failed

Ground Rejects An Aircraft Without A Certificate
    [Documentation]    A ground station that only asks for a certificate authenticates nobody.
    [Tags]    id:REG-21    req:SEC-007    req:HSK-005    security    about:server    about:client-authentication
    ...       about:essential
    Start Client    flaw=missing
    Handshake Should Be Refused By    server    certificate_required    did not return a certificate

Handshake Completes At Every HF Rate
    [Documentation]    On a clean channel, the link layer resends nothing, and nor do two agents.
    [Tags]    id:REG-11    req:HSK-008    hf    handshake
    [Template]    Handshake Should Complete On HF Without Resends
    300
    600
    1200
    1800

Post-Quantum Certificates Complete On HF
    [Documentation]    A flight of some 12 kB arrives, and outlasts no timer of the agent's.
    [Tags]    id:REG-12    req:HSK-004    hf    handshake    about:post-quantum-cert
    Use Link    hf
    ${used} =    Prefer DTLS    dtls=1.3    kex=X25519MLKEM768    cert=ML-DSA-65
    Complete Handshake
    Negotiated Algorithms Should Be    dtls=${used.dtls}    kex=${used.kex}    cert=${used.cert}
    Only For The Agent    both    DTLS Should Not Have Resent

Hybrid Key Exchange Completes On HF
    [Documentation]    At a low rate, whatever the certificate is.
    [Tags]    id:REG-19    req:HSK-002    hf    handshake    about:hybrid-kex
    Use Link    hf    rate=600
    ${used} =    Prefer DTLS    dtls=1.3    kex=X25519MLKEM768
    Complete Handshake
    Negotiated Algorithms Should Be    kex=${used.kex}

Controller And Pilot Exchange Messages On HF
    [Documentation]    Messages of CPDLC's sizes arrive unchanged and can't be read on the air.
    ...    Each takes at most half of the 260 s that RCP 400 allows a transaction's technical part.
    [Tags]    id:REG-13    req:MSG-002    req:SEC-003    hf    messages
    Use Link    hf    rate=1800
    Complete Handshake
    Exchange CPDLC Messages    within_s=130

Link Recovers From Fading On HF
    [Documentation]    On two fading paths bursts are lost, and the link layer resends their segments.
    ...    It takes the agent's longest handshake to be sure of a loss.
    [Tags]    id:REG-14    req:REC-002    hf    recovery    about:agent
    Use Link    hf    rate=1800    channel=ccir-moderate    snr_db=5.5    carrier_offset_hz=40
    Configure DTLS    kex=X25519MLKEM768    cert=ML-DSA-87    mutual=true
    Complete Handshake
    Link Should Have Recovered Lost Frames

Rate Adapts To A Poor HF Channel
    [Documentation]    The handshake completes where the top rate would lose most bursts.
    [Tags]    id:REG-15    req:REC-004    hf    recovery
    Use Link    hf    rate=adaptive    channel=ccir-poor    snr_db=5    carrier_offset_hz=40
    Complete Handshake

Stock Timer Wastes The HF Link
    [Documentation]    OpenSSL's 1 s timer fires while a flight still waits for its slots,
    ...    so more is resent than the whole handshake needs.
    [Tags]    id:REG-16    req:RIG-001    hf    timer    about:agent
    Use Link    hf    rate=1800
    Configure DTLS    kex=X25519    cert=ECDSA-P256
    ${needed} =    Complete Handshake
    Configure DTLS    timer=stock
    Attempt Handshake
    Measurement Should Be At Least    early_timer_expiries    1
    Measurement Should Be At Least    retransmitted_bytes    ${needed.total_bytes}


*** Keywords ***
Handshake Should Complete Without Resends
    [Documentation]    Runs one configuration on a clean channel.
    [Arguments]    ${link}    ${dtls}    ${kex}    ${cert}
    Use Link    ${link}
    Configure DTLS    dtls=${dtls}    kex=${kex}    cert=${cert}
    Complete Handshake
    Negotiated Algorithms Should Be    dtls=${dtls}    kex=${kex}    cert=${cert}
    DTLS Should Not Have Resent

Handshake Should Complete On HF Without Resends
    [Documentation]    Runs the default handshake at one rate on a clean channel.
    [Arguments]    ${rate}
    Use Link    hf    rate=${rate}
    Complete Handshake
    Only For The Agent    both    DTLS Should Not Have Resent
    Measurement Should Be At Most    frames_resent    0

Exchange CPDLC Messages
    [Documentation]    A request, a clearance and its reply, then the least and greatest usual sizes.
    [Arguments]    ${within_s}
    Send Message    client    REQUEST CLIMB TO FL350    within_s=${within_s}
    Send Message    server    CLIMB TO AND MAINTAIN FL350    within_s=${within_s}
    Send Message    client    WILCO    within_s=${within_s}
    Send Message    server    size=10    within_s=${within_s}
    Send Message    client    size=70    within_s=${within_s}
    Text Should Not Have Been On The Air    MAINTAIN FL350
