*** Settings ***
Documentation       Seeds a fault for each of the rig's checks, and shows that the check then fails.
...
...                 Where it can, a test first shows that the same check passes without the fault.

Library             aerorig.keywords.Aerorig

Test Tags           self-test    req:RIG-002    about:rig


*** Test Cases ***
A Wrong Known Answer Is Noticed
    [Documentation]    One comparison in the target's reply is changed to a miss.
    [Tags]    id:SELF-01
    Known Answers Should Hold    ML-KEM-768
    Spoil Known Answers
    Check Should Fail    Known Answers Should Hold    ML-KEM-768

A Rejected Handshake Is No Success
    [Documentation]    The server's certificate comes from an unknown authority.
    [Tags]    id:SELF-02    vhf
    Complete Handshake
    Handshake Should Have Succeeded
    Start Server    issuer=untrusted
    Check Should Fail    Complete Handshake
    Check Should Fail    Handshake Should Have Succeeded

A Success Is No Rejection
    [Documentation]    The certificate that should have been refused is a trusted one.
    [Tags]    id:SELF-03    vhf
    Start Server    issuer=untrusted
    Attempt Handshake
    Handshake Should Have Failed    certificate verify failed
    No Application Data Should Have Crossed The Link
    Check Should Fail    Handshake Should Have Failed    certificate has expired
    Start Server    issuer=trusted
    Attempt Handshake
    Check Should Fail    Handshake Should Have Failed    certificate verify failed
    Check Should Fail    No Application Data Should Have Crossed The Link

An Alert From The Wrong Side Is Not Accepted
    [Documentation]    Each side in turn sends the alert that the other is checked for.
    [Tags]    id:SELF-04    vhf
    Start Server    issuer=untrusted
    Attempt Handshake
    Client Should Have Sent Alert    unknown_ca
    Check Should Fail    Client Should Have Sent Alert    certificate_expired
    Check Should Fail    Server Should Have Sent Alert    unknown_ca
    Start Server    issuer=trusted
    Start Client    issuer=untrusted
    Attempt Handshake
    Server Should Have Sent Alert    unknown_ca
    Check Should Fail    Client Should Have Sent Alert    unknown_ca

A Downgrade Is Noticed
    [Documentation]    The endpoints are set to DTLS 1.2 and to classical algorithms.
    [Tags]    id:SELF-05    vhf
    Configure DTLS    dtls=1.2    kex=P-256    cert=ECDSA-P256
    Complete Handshake
    Negotiated Algorithms Should Be    dtls=1.2    kex=P-256    cert=ECDSA-P256
    Check Should Fail    Negotiated Algorithms Should Be    dtls=1.3
    Check Should Fail    Negotiated Algorithms Should Be    kex=X25519MLKEM768
    Check Should Fail    Negotiated Algorithms Should Be    cert=ML-DSA-65

An Anonymous Aircraft Is Not Authenticated
    [Documentation]    Mutual authentication is turned off.
    [Tags]    id:SELF-06    vhf
    Start Client    certificate=ECDSA-P384
    Attempt Handshake
    Client Should Have Been Authenticated    ECDSA-P384
    Use Profile    hamel2023    mutual=false
    Attempt Handshake
    Check Should Fail    Client Should Have Been Authenticated    ECDSA-P384

Limits Hold To The Byte
    [Documentation]    The largest datagram is one byte past each limit.
    [Tags]    id:SELF-07    vhf
    ${result} =    Complete Handshake
    Measurement Should Be At Most    largest_datagram    ${result.largest_datagram}
    Measurement Should Be At Least    largest_datagram    ${result.largest_datagram}
    Check Should Fail    Measurement Should Be At Most    largest_datagram    ${result.largest_datagram - 1}
    Check Should Fail    Measurement Should Be At Least    largest_datagram    ${result.largest_datagram + 1}

A Dead Link Meets No Limit
    [Documentation]    Noise keeps the link from coming up, so there is no time and no message.
    [Tags]    id:SELF-08    req:RIG-003    vhf
    Use Link    vhf    snr_db=0
    Attempt Handshake
    Handshake Should Have Failed    link set-up failed
    Check Should Fail    Handshake Should Never Have Completed For    server
    Check Should Fail    No Application Data Should Have Crossed The Link
    Check Should Fail    Measurement Should Be At Most    link_s    1000
    Check Should Fail    Measurement Should Be At Least    link_s    0
    Check Should Fail    Send Message    client    WILCO

A Failed Handshake Meets No Limit
    [Documentation]    The aircraft refuses the certificate, so the handshake is short and small.
    [Tags]    id:SELF-15    packet
    Use Link    packet
    Complete Handshake
    Measurement Should Be At Most    total_bytes    5000
    Start Server    issuer=untrusted
    ${result} =    Attempt Handshake
    Check Should Fail    Measurement Should Be At Most    total_bytes    5000
    Check Should Fail    Measurement Should Be At Least    total_bytes    1
    Check Should Fail    DTLS Should Not Have Resent
    Check Should Fail    Handshake Should Have Been    full
    Should Be Equal    ${result.total_bytes}    ${NONE}

A Resend Is Noticed
    [Documentation]    The first datagram is dropped.
    [Tags]    id:SELF-09    vhf
    Drop Datagrams    1
    Complete Handshake
    Datagrams Should Have Been Dropped
    DTLS Should Have Resent
    Check Should Fail    DTLS Should Not Have Resent

A Fault That Never Happened Is Noticed
    [Documentation]    The channel is clean, and the datagram to drop is never sent.
    [Tags]    id:SELF-10    vhf
    Drop Datagrams    99
    Complete Handshake
    DTLS Should Not Have Resent
    Check Should Fail    Datagrams Should Have Been Dropped
    Check Should Fail    DTLS Should Have Resent
    Check Should Fail    Link Should Have Recovered Lost Frames

A Late Message Is Noticed
    [Documentation]    The limit is shorter than the message's own time on the air.
    [Tags]    id:SELF-11    vhf
    Complete Handshake
    Send Message    client    size=70    within_s=8
    Check Should Fail    Send Message    client    size=70    within_s=0.01

Clear Text On The Air Is Noticed
    [Documentation]    A message repeats the server's name, which DTLS 1.2 sends in the clear.
    [Tags]    id:SELF-12    vhf
    Configure DTLS    dtls=1.2    kex=P-256
    Complete Handshake
    Send Message    client    CONTACT ground.test
    Text Should Not Have Been On The Air    CONTACT
    Check Should Fail    Text Should Not Have Been On The Air    ground.test
    Check Should Fail    Text Should Not Have Been On The Air    never sent

A Handshake Of Another Size Is Noticed
    [Documentation]    The server sends a longer chain than it did in the thesis.
    [Tags]    id:SELF-13    vhf
    Use Profile    hamel2023    kex=secp384r1    cert=ECDSA-P384
    Complete Handshake
    Total Bytes Should Be Near The Thesis    percent=4
    Configure DTLS    chain_length=5    send=all
    Complete Handshake
    Check Should Fail    Total Bytes Should Be Near The Thesis    percent=4

A Shortcut's Cost Is Noticed
    [Documentation]    A pre-shared key with no fresh key exchange takes a full handshake's place.
    [Tags]    id:SELF-14    vhf
    Complete Handshake
    Handshake Should Have Been    full
    Forward Secrecy Should Be    true
    Authentication Should Be    server    ECDSA-P384 certificate
    Configure DTLS    psk=true    fresh_kex=false
    Complete Handshake
    Check Should Fail    Handshake Should Have Been    full
    Check Should Fail    Forward Secrecy Should Be    true
    Check Should Fail    Authentication Should Be    server    ECDSA-P384 certificate

A Sealed Message's Fate Is Noticed
    [Documentation]    It opens, and is then damaged.
    [Tags]    id:SELF-P1    vhf
    Start Applications
    Load Partition    X25519
    Send Sealed Message    client    WILCO
    Sealed Message Should Have Opened
    Check Should Fail    Open Should Have Returned Nothing
    Check Should Fail    Sealed Message Should Have Failed    nothing
    Open With A Flipped Bit    tag
    Check Should Fail    Sealed Message Should Have Opened

A Crash Is No Rejection
    [Documentation]    The message meets a partition that has gone, so `open` returns not even nothing.
    [Tags]    id:SELF-P4    vhf
    Start Applications
    Load Partition    X25519
    Get Public Key    server    receiver
    Signal Partition    server    KILL
    Send Sealed Message    client    WILCO
    Check Should Fail    Open Should Have Returned Nothing
    Check Should Fail    Sealed Message Should Have Failed    returned nothing

A Partition's Fate Is Noticed
    [Documentation]    A sound request is taken for a malformed one, and a kill leaves no time to wipe.
    [Tags]    id:SELF-P2
    Start Applications
    Load Partition    X25519
    Request Should Be Refused    client    01 7F    no such call
    Check Should Fail    Request Should Be Refused    client    01 01    no such call
    Check Should Fail    Partition Should Have Ended    client    closed
    Signal Partition    client    KILL
    Check Should Fail    Partition Should Have Ended    client    closed
    Check Should Fail    Partition Should Have Wiped Its Memory    client

A Wrong Application Is Noticed
    [Documentation]    The partition is searched in an application's place, and then an application is killed.
    [Tags]    id:SELF-P3
    Start Applications
    Program Should Link No Cryptography    sender
    Check Should Fail    Program Should Link No Cryptography    partition
    Applications Should Be Unchanged
    Kill Application    server    receiver
    Check Should Fail    Applications Should Be Unchanged

A Planned Fault That Took No Effect Is Noticed
    [Documentation]    One of two datagrams is never sent, and DTLS 1.3 has no ServerKeyExchange.
    [Tags]    id:SELF-F1    packet
    Use Link    packet
    Lose Datagram    number=1
    Complete Handshake
    Faults Should Have Happened
    Clear Faults
    Lose Datagram    number=1,99
    Faults Should Not Be Shown
    Alter Message    ServerKeyExchange    signature
    Faults Should Not Be Shown

A Reordering Or Replay With Nothing To Work On Is Noticed
    [Documentation]    The flight has one datagram, the message has no successor, and there is no ticket.
    [Tags]    id:SELF-F2    packet
    Use Link    packet
    Reverse Flight    Finished    sender=client
    Faults Should Not Be Shown
    Reorder Datagram    application data    sender=client
    Attempt Handshake
    Check Should Fail    Faults Should Have Happened
    Clear Faults
    Complete Handshake
    Replay Datagram    NewSessionTicket
    Check Should Fail    Faults Should Have Happened

A Fault That Never Reached The Peer Is Noticed
    [Documentation]    The datagram that is corrupted or delayed is also lost.
    [Tags]    id:SELF-F3    packet
    Use Link    packet
    FOR    ${fault}    IN    Corrupt Datagram    Delay Datagram    Duplicate Datagram
        Clear Faults
        Lose Datagram    Finished    sender=client
        Run Keyword    ${fault}    Finished    sender=client
        Complete Handshake
        Check Should Fail    Faults Should Have Happened
    END

An Outage That No Burst Met Is Noticed
    [Documentation]    It is over before the station has the channel.
    [Tags]    id:SELF-F4    vhf
    Use Link    vhf    tx_lead_s=0.1
    Interrupt Channel    for_s=1
    Complete Handshake
    Faults Should Have Happened
    Clear Faults
    Interrupt Channel    for_s=0.001
    Faults Should Not Be Shown

An Alert Is No Silence
    [Documentation]    The aircraft refuses a wrong signature.
    [Tags]    id:SELF-F5    packet
    Use Link    packet
    Alter Message    CertificateVerify    signature
    Attempt Handshake
    Alert Should Have Been Sent By    client    bad_certificate or decrypt_error
    State Should Be    client    failed    bad signature
    Check Should Fail    No Alert Should Have Been Sent    client
    No Alert Should Have Been Sent    server

A Broken Tag Is No Refused Signature
    [Documentation]    The signature's record is damaged, so the signature is never checked.
    [Tags]    id:SELF-F6    packet
    Use Link    packet
    Corrupt Datagram    CertificateVerify    number=all
    Attempt Handshake
    No Alert Should Have Been Sent
    Check Should Fail    Alert Should Have Been Sent By    client    bad_certificate or decrypt_error
    Check Should Fail    State Should Be    client    failed    bad signature
    Check Should Fail    State Should Be    client    established

A Side That Completed Is Noticed
    [Documentation]    In DTLS 1.2 the ground is done before the aircraft sees its wrong Finished.
    [Tags]    id:SELF-F7    packet
    Use Link    packet
    Configure DTLS    dtls=1.2
    Alter Message    Finished    sender=server
    Attempt Handshake
    Handshake Should Never Have Completed For    client
    Check Should Fail    Handshake Should Never Have Completed For    server

A Replay That Is Answered Or Accepted Is Noticed
    [Documentation]    The originals are lost, so the replayed message is new to its receiver.
    ...    A ground station that has restarted answers an old hello.
    [Tags]    id:SELF-F8    packet
    Use Link    packet
    Lose Datagram    application data    sender=client
    Attempt Handshake
    Replay Datagram    application data    sender=client
    Fault Should Have Met Silence From    server
    Check Should Fail    No Message Should Have Been Accepted Since The Fault
    Restart    server
    Replay Datagram    ClientHello    number=all
    No Message Should Have Been Accepted Since The Fault
    Check Should Fail    Fault Should Have Met Silence From    server

Silence Without A Fault Proves Nothing
    [Documentation]    Nothing was injected, and then the message never even reaches the peer.
    [Tags]    id:SELF-F9    packet
    Use Link    packet
    Lose Datagram    application data    after=handshake    number=2
    Complete Handshake
    Check Should Fail    Fault Should Have Met Silence From    server
    Check Should Fail    No Message Should Have Been Accepted Since The Fault
    Check Should Fail    Message Should Not Get Through    client    ARRIVES
    Check Should Fail    Message Should Not Get Through    client    IS LOST

Datagrams That Were Sent Or Lost Are Noticed
    [Documentation]    The ticket is sent, and lost every time.
    [Tags]    id:SELF-F10    packet
    Use Link    packet
    Configure DTLS    ticket=true
    Lose Datagram    NewSessionTicket    number=all
    Complete Handshake
    Datagram Should Have Arrived    Certificate
    Check Should Fail    Datagram Should Have Arrived    NewSessionTicket
    Datagram Should Not Have Been Sent    KeyUpdate
    Check Should Fail    Datagram Should Not Have Been Sent    NewSessionTicket

Keys That Were Not Updated Are Noticed
    [Documentation]    Only the aircraft updates its keys. A side without a session can't.
    [Tags]    id:SELF-F11    packet
    Use Link    packet
    Complete Handshake
    Update Keys    client
    Check Should Fail    Keys Should Have Been Updated    client
    Send Message    client    WILCO
    Send Message    server    ROGER
    Keys Should Have Been Updated    client
    Check Should Fail    Keys Should Have Been Updated    server
    Restart    server
    Check Should Fail    Update Keys    server

A Failure That Comes Too Late Is Noticed
    [Documentation]    The link gives up only after its retries, and a link that is down is not at rest.
    [Tags]    id:SELF-F12    vhf
    Interrupt Channel    for_s=600
    Attempt Handshake
    Handshake Should Have Failed    the link went down
    Handshake Should Have Ended Within    120
    Check Should Fail    Handshake Should Have Ended Within    1
    Check Should Fail    Let Every Timer Run Out

A Known Failure That Is Gone Or Has Another Cause Is Noticed
    [Documentation]    The ticket first arrives, and is then lost by the rig and not by the defect.
    [Tags]    id:SELF-F13    packet
    Use Link    packet
    Configure DTLS    ticket=true
    Complete Handshake
    Check Should Fail    Known Defect Should Break    OpenSSL-32878    Datagram Should Have Arrived    NewSessionTicket
    Lose Datagram    NewSessionTicket    number=all
    Complete Handshake
    Check Should Fail    Known Defect Should Break    OpenSSL-32878    Datagram Should Have Arrived    NewSessionTicket


*** Keywords ***
Faults Should Not Be Shown
    [Documentation]    The handshake completes, and the proof of its faults fails. Then clears them.
    Complete Handshake
    Check Should Fail    Faults Should Have Happened
    Clear Faults
