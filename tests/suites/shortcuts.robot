*** Settings ***
Documentation       Shorter handshakes, each with what it gives up. All are mutually authenticated.

Library             aerorig.keywords.Aerorig

Suite Setup         Configure DTLS    kex=ML-KEM-512    cert=Falcon-512    mutual=true

Test Tags           shortcuts    vhf


*** Test Cases ***
A Session Resumes With A Fresh KEM
    [Documentation]    The ticket only names a session that the ground has stored.
    [Tags]    id:SHO-01    req:SHO-001
    Configure DTLS    reconnect=resume    stored_sessions=true
    Complete Handshake
    Handshake Should Have Been    resumed    stored session
    Negotiated Algorithms Should Be    kex=ML-KEM-512
    Forward Secrecy Should Be    true
    Authentication Should Be    client    Falcon-512 certificate, at the first contact

A Session Resumes Without A Fresh KEM
    [Documentation]    The result says that forward secrecy is lost.
    [Tags]    id:SHO-02    req:SHO-001
    Configure DTLS    reconnect=resume    fresh_kex=false
    Complete Handshake
    Handshake Should Have Been    resumed
    Forward Secrecy Should Be    false

A Pre-Shared Key Stands In For Certificates
    [Documentation]    A KEM still gives forward secrecy.
    [Tags]    id:SHO-03    req:SHO-002
    Configure DTLS    psk=true
    Complete Handshake
    Handshake Should Have Been    psk
    Forward Secrecy Should Be    true
    Authentication Should Be    server    pre-shared key

Raw Keys Stand In For Certificates
    [Documentation]    Each side knows the other's key beforehand.
    [Tags]    id:SHO-04    req:SHO-002
    Configure DTLS    raw_keys=true
    Complete Handshake
    Handshake Should Have Been    full    raw keys
    Authentication Should Be    client    Falcon-512 raw key

An Unknown Raw Key Is Rejected
    [Documentation]    The ground ends the handshake with an alert.
    [Tags]    id:SHO-05    req:SHO-002
    Configure DTLS    raw_keys=true    client_issuer=untrusted
    Attempt Handshake
    Handshake Should Have Failed    the raw key is not a trusted one
    Server Should Have Sent Alert    bad_certificate

A Session From VHF Resumes On HF
    [Documentation]    The aircraft flies out of VHF range and reconnects.
    [Tags]    id:SHO-06    req:SHO-003    hf
    Use Link    hf
    Configure DTLS    reconnect=resume    stored_sessions=true    first_contact_link=vhf
    Complete Handshake
    Handshake Should Have Been    resumed    stored session

A Session From VHF Carries On Over HF
    [Documentation]    Messages cross HF with no further handshake.
    [Tags]    id:SHO-07    req:SHO-003    hf
    Use Link    hf
    Configure DTLS    reconnect=carry-on    first_contact_link=vhf
    Complete Handshake
    Handshake Should Have Been    none
    Send Message    client    REQUEST CLIMB TO FL350
