*** Settings ***
Documentation       TLS over Linux's own TCP, in real time. On a bench with your own TLS stack, a
...                 test takes the bench's version and algorithms unless those are its point.

Library             aerorig.keywords.Aerorig

Suite Setup         Configure TLS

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
    Use Link    satellite
    Configure TLS    tls=1.3    kex=X25519MLKEM768    cert=ML-DSA-65    mutual=true
    Complete Handshake
    Negotiated Algorithms Should Be    tls=1.3    kex=X25519MLKEM768    cert=ML-DSA-65
    Client Should Have Been Authenticated

The Older TLS Carries A KEM
    [Documentation]    No standard has one in 1.2, so only the agent can. It takes a flight more.
    [Tags]    id:TLS-03    req:TLS-001    req:TLS-003    about:agent
    Use A Long Path
    Configure TLS    tls=1.2    kex=ML-KEM-512    cert=Falcon-512
    Complete Handshake
    Negotiated Algorithms Should Be    tls=1.2    kex=ML-KEM-512    cert=Falcon-512
    Round Trips Should Be    3

Aircraft Refuses An Expired Ground Certificate Under TLS
    [Documentation]    It sends no Finished, and no data crosses.
    [Tags]    id:TLS-04    req:TLS-002    about:client
    Use Link    satellite
    Start Server    flaw=expired
    Handshake Should Be Refused By    client    certificate_expired

Ground Refuses An Unknown Aircraft Under TLS
    [Documentation]    The aircraft's certificate is from an authority that the ground doesn't know.
    [Tags]    id:TLS-05    req:TLS-002    about:server    about:client-authentication
    Use Link    satellite
    Start Client    issuer=untrusted
    Handshake Should Be Refused By    server    unknown_ca

A Flight Beyond The Initial Window Costs A Round Trip
    [Documentation]    The ground's flight fits ten segments with ML-DSA-65, but not with ML-DSA-87.
    [Tags]    id:TLS-06    req:TLS-003    about:agent
    Use A Long Path
    Configure TLS    tls=1.3    cert=ML-DSA-65
    Complete Handshake
    Round Trips Should Be    2.5
    Configure TLS    cert=ML-DSA-87
    Complete Handshake
    Round Trips Should Be    3.5

TLS Session Resumes With A Fresh Key Exchange
    [Documentation]    The second connection carries no certificate.
    [Tags]    id:TLS-07    req:TLS-001    about:agent
    Use Link    satellite
    Configure TLS    tls=1.3    reconnect=resume
    Complete Handshake
    Handshake Should Have Been    resumed
    Forward Secrecy Should Be    true


*** Keywords ***
Use A Long Path
    [Documentation]    A round trip takes 0.9 s, which is just within TCP's first timeout.
    Use Link    packet    delay_s=0.45
