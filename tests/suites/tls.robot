*** Settings ***
Documentation       TLS over Linux's own TCP, in real time. On a bench with your own TLS stack, a
...                 test takes the bench's version and algorithms unless those are its point.

Library             aerorig.keywords.Aerorig

Suite Setup         Use TLS On A Long Path

Test Tags           tls    about:tls


*** Test Cases ***
TLS Handshake Completes On VHF
    [Documentation]    TCP's packets cross the modems, and a message then crosses each way.
    [Tags]    id:TLS-01    req:TLS-001    vhf
    Use Link    vhf
    Complete Handshake
    Send Message    client    REQUEST CLIMB TO FL350
    Text Should Not Have Been On The Air    REQUEST CLIMB TO FL350

TLS Authenticates Both Sides With ML-DSA-65
    [Documentation]    The key exchange is a hybrid, so nothing rests on classical keys alone.
    [Tags]    id:TLS-02    req:TLS-001    about:mutual    about:ML-DSA-65
    Configure TLS    tls=1.3    kex=X25519MLKEM768    cert=ML-DSA-65    mutual=true
    Complete Handshake
    Negotiated Algorithms Should Be    tls=1.3    kex=X25519MLKEM768    cert=ML-DSA-65
    Client Should Have Been Authenticated

The Older TLS Carries A KEM
    [Documentation]    No standard has one in 1.2, so only the agent can. It takes a flight more.
    [Tags]    id:TLS-03    req:TLS-001    req:TLS-003    about:agent
    Configure TLS    tls=1.2    kex=ML-KEM-512    cert=Falcon-512
    Complete Handshake
    Negotiated Algorithms Should Be    tls=1.2    kex=ML-KEM-512    cert=Falcon-512
    Round Trips Should Be    3

Certificate From An Unknown Authority Is Refused Under TLS
    [Documentation]    This side doesn't hold the root of its peer's chain.
    [Tags]    id:TLS-04    req:TLS-002    about:client-authentication    on:client    on:server
    Peer's Certificate Should Be Refused    unknown_ca    issuer=untrusted

Certificate Outside Its Dates Is Refused Under TLS
    [Documentation]    It ran out yesterday, or starts tomorrow.
    [Tags]    id:TLS-05    req:TLS-002    about:client-authentication    on:client    on:server
    Peer's Certificate Should Be Refused    certificate_expired    flaw=expired
    Peer's Certificate Should Be Refused    bad_certificate or certificate_expired    flaw=not-yet-valid

Forged Certificate Is Refused Under TLS
    [Documentation]    It names the trusted authority, whose signature on it is wrong by one bit.
    [Tags]    id:TLS-08    req:TLS-002    about:client-authentication    on:client    on:server
    Peer's Certificate Should Be Refused    decrypt_error or bad_certificate    flaw=forged

Revoked Certificate Is Refused Under TLS
    [Documentation]    This side holds a revocation list that names it.
    [Tags]    id:TLS-09    req:TLS-002    about:client-authentication    about:revocation    on:client    on:server
    Peer's Certificate Should Be Refused    certificate_revoked    flaw=revoked

Ground Certificate With Another Name Is Refused Under TLS
    [Documentation]    A trusted authority issued it, but to somebody else.
    [Tags]    id:TLS-10    req:TLS-002    about:client
    Start Server    flaw=wrong-name
    Handshake Should Be Refused By    client    bad_certificate    hostname mismatch

Aircraft Certificate With Another Name Is Refused Under TLS
    [Documentation]    A trusted authority issued it, but to somebody else.
    [Tags]    id:TLS-11    req:TLS-002    about:server    about:client-authentication    about:client-names
    Start Client    flaw=wrong-name
    Handshake Should Be Refused By    server    bad_certificate    hostname mismatch

Aircraft Without A Certificate Is Refused Under TLS
    [Documentation]    The ground asks for one, and the aircraft has none.
    [Tags]    id:TLS-12    req:TLS-002    about:server    about:client-authentication
    Start Client    flaw=missing
    Handshake Should Be Refused By    server    certificate_required    did not return a certificate

A Flight Beyond The Initial Window Costs A Round Trip
    [Documentation]    The ground's flight fits ten segments with ML-DSA-65, but not with ML-DSA-87.
    [Tags]    id:TLS-06    req:TLS-003    about:agent
    Configure TLS    tls=1.3    cert=ML-DSA-65
    Complete Handshake
    Round Trips Should Be    2.5
    Configure TLS    cert=ML-DSA-87
    Complete Handshake
    Round Trips Should Be    3.5

TLS Session Resumes With A Fresh Key Exchange
    [Documentation]    The second connection carries no certificate.
    [Tags]    id:TLS-07    req:TLS-001    about:agent
    Configure TLS    tls=1.3    reconnect=resume
    Complete Handshake
    Handshake Should Have Been    resumed
    Forward Secrecy Should Be    true


*** Keywords ***
Use TLS On A Long Path
    [Documentation]    A round trip takes 0.9 s, which is just within TCP's first timeout.
    Configure TLS
    Use Link    packet    delay_s=0.45

Peer's Certificate Should Be Refused
    [Documentation]    The alert is asked of the agent alone.
    [Arguments]    ${alert}    &{flaw}
    Run Keyword    Start ${PEER}    &{flaw}
    Handshake Should Be Refused By    ${SIDE}    ${alert}
