*** Settings ***
Documentation       What an attacker on the channel must not achieve. It is a part of `security`.
...
...                 In a test on both roles, \${SIDE} is the one that is judged, and \${PEER} the other.

Library             aerorig.keywords.Aerorig

Test Tags           security    on:vhf    on:hf    on:1.2    on:1.3


*** Variables ***
# Where the DTLS versions differ.
&{SERVER_SIGNS_IN}      1.2=ServerKeyExchange    1.3=CertificateVerify
&{CLIENT_SHARES_IN}     1.2=ClientKeyExchange    1.3=ClientHello


*** Test Cases ***
Hello With Another Cipher Suite Is Refused
    [Documentation]    The ground's hello names a suite that the aircraft didn't offer. Your own stack may
    ...    offer any real suite, so it gets one that is unassigned.
    [Tags]    id:SECU-19    req:SEC-011    tampering    about:client
    ${own} =    Is Own Stack    client
    Alter Message    ServerHello    cipher suite    byte=${{ 0 if $own else 1 }}
    Handshake Should Be Refused By    client    illegal_parameter    cipher returned

Altered Hello Breaks The Ground's Signature
    [Documentation]    In DTLS 1.2 the ground signs both randoms and its key share.
    [Tags]    id:SECU-20    req:SEC-011    tampering    -on:1.3    about:client
    Alter Message    ClientHello    random
    Handshake Should Be Refused By    client    decrypt_error    bad signature
    Alter Message    ServerHello    random
    Handshake Should Be Refused By    client    decrypt_error    bad signature
    Alter Message    ServerKeyExchange    key share
    Handshake Should Be Refused By    client    decrypt_error or illegal_parameter    bad signature

Altered Hello Leaves The Sides With Different Keys
    [Documentation]    In DTLS 1.3 both hellos go into the keys, so neither side can read the other.
    [Tags]    id:SECU-21    req:SEC-011    tampering    -on:1.2    long:hf
    Alter Message    ClientHello    random
    Altered Handshake Should Die In Silence
    Alter Message    ServerHello    random
    Altered Handshake Should Die In Silence
    Alter Message    ServerHello    key share
    Altered Handshake Should Die In Silence

Altered Key Share Of The Aircraft Gives No Session
    [Documentation]    Its last byte changes, which in X25519MLKEM768 is of the classical half.
    [Tags]    id:SECU-22    req:SEC-011    tampering    about:server
    Prefer DTLS    kex=X25519MLKEM768
    Alter Message    ${CLIENT_SHARES_IN}[${DTLS}]    key share
    Altered Handshake Should Die In Silence

Altered Post-Quantum Half Of A Key Share Gives No Session
    [Documentation]    The byte before the 32 of X25519 changes.
    [Tags]    id:SECU-23    req:SEC-011    tampering    long:hf    about:server    about:X25519MLKEM768
    Configure DTLS    kex=X25519MLKEM768
    Alter Message    ${CLIENT_SHARES_IN}[${DTLS}]    key share    byte=-33
    Altered Handshake Should Die In Silence

Wrong Signature Of The Ground Is Refused
    [Documentation]    The record is sealed again and the Finished made to match, so nothing but the
    ...    check of the signature stands in the way.
    [Tags]    id:SECU-24    req:SEC-008    tampering    about:client
    Wrong Signature Should Be Refused By    client    signature

Wrong Signature Of The Aircraft Is Refused
    [Documentation]    As for the ground, with mutual authentication.
    [Tags]    id:SECU-25    req:SEC-008    tampering    about:server    about:client-authentication
    Configure DTLS    mutual=true
    Wrong Signature Should Be Refused By    server    signature

Wrong Signature Of Each Family Is Refused
    [Documentation]    Each family completes, and is then refused with one bit wrong. Your own stack gets
    ...    each kind of certificate that the bench lists.
    [Tags]    id:SECU-26    req:SEC-008    tampering    on:packet    -on:vhf    -on:hf
    ...       on:client    on:server    about:client-authentication
    ${algorithms} =    Algorithms To Try    cert
    ...    ECDSA-P256    RSA-2048    ML-DSA-44    Dilithium2    Falcon-512
    ...    SPHINCS+-SHA2-128f-simple    MAYO-1    OV-Is-pkc
    FOR    ${algorithm}    IN    @{algorithms}
        Right Signatures Should Pass    ${algorithm}
        Wrong Signature Should Be Refused By    ${SIDE}    signature
    END

Hybrid Signature With One Half Wrong Is Refused
    [Documentation]    Each half in turn is wrong, while the other half is right.
    [Tags]    id:SECU-27    req:SEC-012    tampering    long:hf    about:P256_ML-DSA-44
    ...       on:client    on:server    about:client-authentication
    Only Two Right Halves Should Pass    P256_ML-DSA-44

Hybrid Signature Of Each Quick Family Needs Both Halves
    [Documentation]    As for ML-DSA, in the other families.
    [Tags]    id:SECU-28    req:SEC-012    tampering    on:packet    -on:vhf    -on:hf
    ...       on:client    on:server    about:client-authentication
    ...       about:P256_Dilithium2    about:P256_Falcon-512    about:P256_MAYO-1
    Only Two Right Halves Should Pass    P256_Dilithium2
    Only Two Right Halves Should Pass    P256_Falcon-512
    Only Two Right Halves Should Pass    P256_MAYO-1

Hybrid Signature Of Each Slow Family Needs Both Halves
    [Documentation]    As for ML-DSA, in the families with the largest signatures and keys.
    [Tags]    id:SECU-29    req:SEC-012    tampering    on:packet    -on:vhf    -on:hf    long
    ...       on:client    on:server    about:client-authentication
    ...       about:P256_SPHINCS+-SHA2-128f-simple    about:P256_OV-Is-pkc
    Only Two Right Halves Should Pass    P256_SPHINCS+-SHA2-128f-simple
    Only Two Right Halves Should Pass    P256_OV-Is-pkc

Wrong Finished Is Refused
    [Documentation]    The peer's is wrong by one bit, inside a record that decrypts.
    [Tags]    id:SECU-30    req:SEC-011    tampering    on:client    on:server
    Alter Message    Finished    sender=${PEER}
    Handshake Should Be Refused By    ${SIDE}    decrypt_error    digest check failed

Altered Record Is Dropped In Silence
    [Documentation]    One bit changes in a record's header, its text or its tag: byte 2 is in the header of
    ...    both versions, and byte 22 in the encrypted text. The session goes on.
    [Tags]    id:SECU-31    req:SEC-013    records    on:client    on:server
    FOR    ${number}    ${byte}    IN ENUMERATE    2    22    -1    start=1
        Corrupt Datagram    application data    sender=${PEER}    after=handshake    number=${number}    byte=${byte}
    END
    Complete Handshake
    FOR    ${_}    IN RANGE    3
        Message Should Not Get Through    ${PEER}    DESCEND TO AND MAINTAIN FL100
        No Message Should Have Been Accepted Since The Fault
        Fault Should Have Met Silence From    ${SIDE}
    END
    Faults Should Have Happened
    Send Message    ${PEER}    DISREGARD

Replayed Record Is Dropped In Silence
    [Documentation]    Every message of the peer's is sent again. None is accepted, and the session goes on.
    [Tags]    id:SECU-32    req:SEC-014    replay    on:client    on:server
    Complete Handshake
    Send Message    ${PEER}    CLIMB TO AND MAINTAIN FL350
    Replay Datagram    application data    sender=${PEER}    number=all
    Replay Should Have Given No Data
    Fault Should Have Met Silence From    ${SIDE}
    Session Should Go On    ${PEER}    ${SIDE}

Replayed First Flight Leaves The Session Alone
    [Documentation]    The aircraft's hello comes again while its session is up. RFC 6347, 4.2.8, lets the
    ...    ground answer it, but not end the session. The agent stays silent.
    [Tags]    id:SECU-33    req:SEC-015    replay    about:server
    Complete Handshake
    Replay First Flight
    Replay Should Have Given No Data
    Only For The Agent    both    Fault Should Have Met Silence From    client
    Only For The Agent    both    Fault Should Have Met Silence From    server
    Session Should Go On    client    server

Replayed Session Gets Nothing From A Fresh Ground Station
    [Documentation]    All that the aircraft sent is played to a ground station that has restarted.
    [Tags]    id:SECU-34    req:SEC-015    replay    long:hf    about:server
    Prefer DTLS    mutual=false
    Complete Handshake
    Restart    server
    Replay Datagram    sender=client    number=all
    Replay Datagram    application data    sender=client    number=all
    Only For The Agent    server    Let Every Timer Run Out
    Only For The Agent    server    State Should Be    server    failed    read timeout expired
    Only For The Agent    both    No Alert Should Have Been Sent
    Replay Should Have Given No Data

Replayed First Flight Gets No Certificate Without A Fresh Cookie
    [Documentation]    A restarted ground station doesn't take the cookie that it gave before.
    [Tags]    id:SECU-35    req:SEC-015    replay    about:server    about:cookies
    Prefer DTLS    cookie=true
    Skip Unless Own Stack Uses    cookies
    Complete Handshake
    Restart    server
    Replay Datagram    ClientHello    number=all
    Replay Should Have Given No Data
    Only For The Agent    server    Server Should Have Sent Alert    handshake_failure or illegal_parameter
    Only For The Agent    server    State Should Be    server    failed    cookie mismatch
    Datagram Should Not Have Been Sent    Certificate    sender=server    after=handshake


*** Keywords ***
Altered Handshake Should Die In Silence
    [Documentation]    The agent drops what it can't decrypt, so between two of them the handshake ends
    ...    with the last retry. Another stack may send an alert.
    Handshake Should Give No Session
    Only For The Agent    both    Handshake Should Have Failed    read timeout expired
    Only For The Agent    both    No Alert Should Have Been Sent

Right Signatures Should Pass
    [Documentation]    Shows that this algorithm's right signatures are accepted.
    [Arguments]    ${algorithm}
    Configure DTLS    cert=${algorithm}
    Prefer DTLS    mutual=true
    Complete Handshake
    Negotiated Algorithms Should Be    cert=${algorithm}
    IF    "${SIDE}" == "server"
        Client Should Have Been Authenticated    ${algorithm}
    END

Wrong Signature Should Be Refused By
    [Documentation]    Changes one bit in this part of the handshake signature that a side checks.
    [Arguments]    ${checker}    ${part}
    IF    "${checker}" == "client"
        Alter Message    ${SERVER_SIGNS_IN}[${DTLS}]    ${part}    sender=server
    ELSE
        Alter Message    CertificateVerify    ${part}    sender=client
    END
    Handshake Should Be Refused By    ${checker}    decrypt_error    bad signature

Only Two Right Halves Should Pass
    [Documentation]    Tries a hybrid whole, and then with each half of the peer's signature wrong.
    [Arguments]    ${algorithm}
    Right Signatures Should Pass    ${algorithm}
    Wrong Signature Should Be Refused By    ${SIDE}    classical signature
    Wrong Signature Should Be Refused By    ${SIDE}    post-quantum signature

Replay Should Have Given No Data
    [Documentation]    The copies arrived, and no application got anything of them.
    Faults Should Have Happened
    No Message Should Have Been Accepted Since The Fault

Session Should Go On
    [Documentation]    A message crosses each way. The side that dropped a record may still be waiting to
    ...    read one, so its peer sends first.
    [Arguments]    ${peer}    ${side}
    Send Message    ${peer}    PROCEED DIRECT TO ABBOT
    Send Message    ${side}    WILCO
