*** Settings ***
Documentation       What an impostor, a weaker peer or an attacker on the channel must not achieve.
...
...                 Each test runs on each link and in each DTLS version of its `on:` tags, and holds
...                 for any seed. It checks the alert or the silence, and that no data crossed.

Library             aerorig.keywords.Aerorig

Test Tags           security    on:vhf    on:hf    on:1.2    on:1.3


*** Variables ***
# Where the DTLS versions differ.
&{OTHER_VERSION}        1.2=1.3    1.3=1.2
&{SERVER_SIGNS_IN}      1.2=ServerKeyExchange    1.3=CertificateVerify
&{CLIENT_SHARES_IN}     1.2=ClientKeyExchange    1.3=ClientHello
&{NO_CERTIFICATE}       1.2=handshake_failure    1.3=certificate_required


*** Test Cases ***
Sound Certificates Are Accepted
    [Documentation]    The control for the tests that follow: with nothing wrong, both sides check the
    ...    other's chain and its revocation lists, and complete.
    [Tags]    id:SECU-01    req:SEC-006    certificates
    Configure DTLS    mutual=true    check_revocation=true    chain_length=3    send=without-root
    Complete Handshake
    No Alert Should Have Been Sent

Ground Certificate From An Unknown Authority Is Refused
    [Documentation]    The aircraft doesn't hold the root of the ground's chain.
    [Tags]    id:SECU-02    req:SEC-001    certificates    about:client
    Start Server    issuer=untrusted
    Handshake Should Be Refused By    client    unknown_ca    certificate verify failed

Aircraft Certificate From An Unknown Authority Is Refused
    [Documentation]    The ground doesn't hold the root of the aircraft's chain.
    [Tags]    id:SECU-03    req:SEC-002    certificates    about:server
    Start Client    issuer=untrusted
    Handshake Should Be Refused By    server    unknown_ca    certificate verify failed

Ground Certificate Outside Its Dates Is Refused
    [Documentation]    It ran out yesterday, or starts tomorrow.
    [Tags]    id:SECU-04    req:SEC-004    certificates    about:client
    Start Server    flaw=expired
    Handshake Should Be Refused By    client    certificate_expired    certificate has expired
    Start Server    flaw=not-yet-valid
    Handshake Should Be Refused By    client    bad_certificate or certificate_expired    not yet valid

Aircraft Certificate Outside Its Dates Is Refused
    [Documentation]    It ran out yesterday, or starts tomorrow.
    [Tags]    id:SECU-05    req:SEC-004    certificates    about:server
    Start Client    flaw=expired
    Handshake Should Be Refused By    server    certificate_expired    certificate has expired
    Start Client    flaw=not-yet-valid
    Handshake Should Be Refused By    server    bad_certificate or certificate_expired    not yet valid

Revoked Ground Certificate Is Refused
    [Documentation]    The aircraft holds a revocation list that names it.
    [Tags]    id:SECU-06    req:SEC-006    certificates    about:client
    Start Server    flaw=revoked
    Handshake Should Be Refused By    client    certificate_revoked    certificate revoked

Revoked Aircraft Certificate Is Refused
    [Documentation]    The ground holds a revocation list that names it.
    [Tags]    id:SECU-07    req:SEC-006    certificates    about:server
    Start Client    flaw=revoked
    Handshake Should Be Refused By    server    certificate_revoked    certificate revoked

Certificate From A Lapsed Authority Is Refused
    [Documentation]    The ground's certificate is sound, but its issuer's has expired or is revoked.
    [Tags]    id:SECU-08    req:SEC-004    req:SEC-006    certificates    long:hf    about:client
    Configure DTLS    chain_length=3    send=without-root
    Start Server    flaw=expired-authority
    Handshake Should Be Refused By    client    certificate_expired    certificate has expired
    Start Server    flaw=revoked-authority
    Handshake Should Be Refused By    client    certificate_revoked    certificate revoked

Ground Certificate With Another Name Is Refused
    [Documentation]    A trusted authority issued it, but to somebody else.
    [Tags]    id:SECU-09    req:SEC-005    certificates    about:client
    Start Server    flaw=wrong-name
    Handshake Should Be Refused By    client    bad_certificate    hostname mismatch

Aircraft Certificate With Another Name Is Refused
    [Documentation]    A trusted authority issued it, but to somebody else.
    [Tags]    id:SECU-10    req:SEC-005    certificates    about:server
    Start Client    flaw=wrong-name
    Handshake Should Be Refused By    server    bad_certificate    hostname mismatch

Forged Certificate Is Refused
    [Documentation]    It names the trusted authority, whose signature on it is wrong by one bit.
    [Tags]    id:SECU-11    req:SEC-008    certificates
    Start Server    flaw=forged
    Handshake Should Be Refused By    client    decrypt_error or bad_certificate    certificate signature failure
    Start Server    flaw=none
    Start Client    flaw=forged
    Handshake Should Be Refused By    server    decrypt_error or bad_certificate    certificate signature failure

Aircraft Without A Certificate Is Refused
    [Documentation]    The ground asks for one, and the aircraft has none.
    [Tags]    id:SECU-12    req:SEC-007    certificates    about:server
    Start Client    flaw=missing
    Handshake Should Be Refused By    server    ${NO_CERTIFICATE}[${DTLS}]    did not return a certificate

Ground Without A Certificate Is Refused
    [Documentation]    Its Certificate message holds an empty list.
    [Tags]    id:SECU-13    req:SEC-007    certificates    about:client
    Alter Message    Certificate    certificates    sender=server
    Altered Handshake Should Be Refused By    client    decode_error    length mismatch

Aircraft With Only Classical Groups Is Refused
    [Documentation]    The ground's policy is a post-quantum key exchange.
    [Tags]    id:SECU-14    req:SEC-009    downgrade    about:server    about:X25519MLKEM768
    Configure DTLS    kex=X25519MLKEM768
    Start Client    kex=X25519,P-256,P-384
    Handshake Should Be Refused By    server    handshake_failure
    Datagram Should Not Have Been Sent    ServerHello

Ground With Only Classical Groups Is Refused
    [Documentation]    The aircraft's policy is a post-quantum key exchange. In DTLS 1.2 it lists P-384
    ...    for the certificate's sake, and must refuse that curve when the ground takes it up.
    [Tags]    id:SECU-15    req:SEC-009    downgrade    about:X25519MLKEM768
    Configure DTLS    kex=X25519MLKEM768    cert=ECDSA-P384
    Start Server    kex=X25519,P-256,P-384
    IF    "${DTLS}" == "1.2"
        Handshake Should Be Refused By    client    illegal_parameter    wrong curve
    ELSE
        Handshake Should Be Refused By    server    handshake_failure    no suitable key share
    END

Peer That Prefers A Classical Group Gets The Post-Quantum One
    [Documentation]    Each side in turn lists a classical group first.
    [Tags]    id:SECU-16    req:SEC-009    downgrade    long:hf    about:X25519MLKEM768
    Configure DTLS    kex=X25519MLKEM768
    Start Client    kex=P-384,X25519MLKEM768
    Complete Handshake
    Negotiated Algorithms Should Be    kex=X25519MLKEM768
    Start Client    kex=X25519MLKEM768
    Start Server    kex=P-384,X25519MLKEM768
    Complete Handshake
    Negotiated Algorithms Should Be    kex=X25519MLKEM768

Peer With Another Version Is Refused
    [Documentation]    Each side in turn speaks only the version that the policy doesn't.
    [Tags]    id:SECU-17    req:SEC-010    downgrade
    Start Client    dtls=${OTHER_VERSION}[${DTLS}]
    Handshake Should Be Refused By    server    protocol_version    unsupported protocol
    Start Client    dtls=${DTLS}
    Start Server    dtls=${OTHER_VERSION}[${DTLS}]
    Handshake Should Be Refused By    server    protocol_version    unsupported protocol

Hello With An Older Version Is Refused
    [Documentation]    Each hello in turn names the version before the policy's: 1.2 for 1.3, 1.0 for 1.2.
    [Tags]    id:SECU-18    req:SEC-010    downgrade
    Alter Message    ClientHello    version
    Altered Handshake Should Be Refused By    server    protocol_version    unsupported protocol
    Alter Message    ServerHello    version
    Altered Handshake Should Be Refused By    client    protocol_version or illegal_parameter    protocol

Hello With Another Cipher Suite Is Refused
    [Documentation]    The ground's hello names a suite that the aircraft didn't offer.
    [Tags]    id:SECU-19    req:SEC-011    tampering    about:client
    Alter Message    ServerHello    cipher suite
    Altered Handshake Should Be Refused By    client    illegal_parameter    cipher returned

Altered Hello Breaks The Ground's Signature
    [Documentation]    In DTLS 1.2 the ground signs both randoms and its key share.
    [Tags]    id:SECU-20    req:SEC-011    tampering    -on:1.3    about:client
    Alter Message    ClientHello    random
    Altered Handshake Should Be Refused By    client    decrypt_error    bad signature
    Alter Message    ServerHello    random
    Altered Handshake Should Be Refused By    client    decrypt_error    bad signature
    Alter Message    ServerKeyExchange    key share
    Altered Handshake Should Be Refused By    client    decrypt_error or illegal_parameter    bad signature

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
    [Documentation]    Its last byte changes, which in a hybrid is of the classical half.
    [Tags]    id:SECU-22    req:SEC-011    tampering
    Configure DTLS    kex=X25519MLKEM768
    Alter Message    ${CLIENT_SHARES_IN}[${DTLS}]    key share
    Altered Handshake Should Die In Silence

Altered Post-Quantum Half Of A Key Share Gives No Session
    [Documentation]    The byte before the 32 of X25519 changes.
    [Tags]    id:SECU-23    req:SEC-011    tampering    long:hf    about:X25519MLKEM768
    Configure DTLS    kex=X25519MLKEM768
    Alter Message    ${CLIENT_SHARES_IN}[${DTLS}]    key share    byte=-33
    Altered Handshake Should Die In Silence

Wrong Signature Of The Ground Is Refused
    [Documentation]    The record is sealed again and the Finished made to match, so nothing but the
    ...    check of the signature stands in the way.
    [Tags]    id:SECU-24    req:SEC-008    tampering    about:client
    Wrong Signature Should Be Refused    server    signature

Wrong Signature Of The Aircraft Is Refused
    [Documentation]    As for the ground, with mutual authentication.
    [Tags]    id:SECU-25    req:SEC-008    tampering    about:server
    Configure DTLS    mutual=true
    Wrong Signature Should Be Refused    client    signature

Wrong Signature Of Each Family Is Refused
    [Documentation]    Each family completes, and is then refused from each side with one bit wrong.
    [Tags]    id:SECU-26    req:SEC-008    tampering    on:packet    -on:vhf    -on:hf
    FOR    ${algorithm}    IN
    ...    ECDSA-P256    RSA-2048    ML-DSA-44    Dilithium2    Falcon-512
    ...    SPHINCS+-SHA2-128f-simple    MAYO-1    OV-Is-pkc
        Both Sides Should Complete With    ${algorithm}
        Wrong Signature Should Be Refused    server    signature
        Wrong Signature Should Be Refused    client    signature
    END

Hybrid Signature With One Half Wrong Is Refused
    [Documentation]    Each half in turn is wrong, from each side, while the other half is right.
    [Tags]    id:SECU-27    req:SEC-012    tampering    long:hf    about:P256_ML-DSA-44
    Only Two Right Halves Should Pass    P256_ML-DSA-44

Hybrid Signature Of Each Quick Family Needs Both Halves
    [Documentation]    As for ML-DSA, in the other families.
    [Tags]    id:SECU-28    req:SEC-012    tampering    on:packet    -on:vhf    -on:hf
    Only Two Right Halves Should Pass    P256_Dilithium2
    Only Two Right Halves Should Pass    P256_Falcon-512
    Only Two Right Halves Should Pass    P256_MAYO-1

Hybrid Signature Of Each Slow Family Needs Both Halves
    [Documentation]    As for ML-DSA, in the families with the largest signatures and keys.
    [Tags]    id:SECU-29    req:SEC-012    tampering    on:packet    -on:vhf    -on:hf    long
    Only Two Right Halves Should Pass    P256_SPHINCS+-SHA2-128f-simple
    Only Two Right Halves Should Pass    P256_OV-Is-pkc

Wrong Finished Is Refused
    [Documentation]    Each side's in turn is wrong by one bit, inside a record that decrypts.
    [Tags]    id:SECU-30    req:SEC-011    tampering
    Alter Message    Finished    sender=client
    Altered Handshake Should Be Refused By    server    decrypt_error    digest check failed
    Alter Message    Finished    sender=server
    Altered Handshake Should Be Refused By    client    decrypt_error    digest check failed

Altered Record Is Dropped In Silence
    [Documentation]    One bit changes in a record's header, its text or its tag. The session goes on.
    [Tags]    id:SECU-31    req:SEC-013    records
    Altered Records Should Be Dropped    client    server
    Altered Records Should Be Dropped    server    client

Replayed Record Is Dropped In Silence
    [Documentation]    Every message so far is sent again. None is accepted, and the session goes on.
    [Tags]    id:SECU-32    req:SEC-014    replay
    Complete Handshake
    Send Message    server    CLIMB TO AND MAINTAIN FL350
    Replay Datagram    application data    number=all
    Replay Should Have Been Ignored

Replayed First Flight Leaves The Session Alone
    [Documentation]    The aircraft's hello comes again while its session is up.
    [Tags]    id:SECU-33    req:SEC-015    replay
    Complete Handshake
    Replay Datagram    ClientHello    number=all
    Replay Should Have Been Ignored

Replayed Session Gets Nothing From A Fresh Ground Station
    [Documentation]    All that the aircraft sent is played to a ground station that has restarted.
    [Tags]    id:SECU-34    req:SEC-015    replay    long:hf    about:server
    Configure DTLS    mutual=false
    Complete Handshake
    Restart    server
    Replay Datagram    sender=client    number=all
    Replay Datagram    application data    sender=client    number=all
    Faults Should Have Happened
    Let Every Timer Run Out
    State Should Be    server    failed    read timeout expired
    No Alert Should Have Been Sent
    No Message Should Have Been Accepted Since The Fault

Replayed First Flight Gets No Certificate Without A Fresh Cookie
    [Documentation]    A restarted ground station answers with a new cookie, and refuses the old one.
    [Tags]    id:SECU-35    req:SEC-015    replay    about:server
    Configure DTLS    cookie=true
    Complete Handshake
    Restart    server
    Replay Datagram    ClientHello    number=all
    Faults Should Have Happened
    Alert Should Have Been Sent By    server    handshake_failure or illegal_parameter
    State Should Be    server    failed    cookie mismatch
    Datagram Should Not Have Been Sent    Certificate    after=handshake
    No Message Should Have Been Accepted Since The Fault


*** Keywords ***
Handshake Should Be Refused By
    [Documentation]    This side ends the handshake with this alert, and the agent for this reason.
    [Arguments]    ${side}    ${alert}    ${reason}=${NONE}
    Attempt Handshake
    Alert Should Have Been Sent By    ${side}    ${alert}
    State Should Be    ${side}    failed    ${reason}
    Handshake Should Never Have Completed For    ${side}
    No Application Data Should Have Crossed The Link

Altered Handshake Should Be Refused By
    [Documentation]    The altered message must also have arrived.
    [Arguments]    ${side}    ${alert}    ${reason}
    Handshake Should Be Refused By    ${side}    ${alert}    ${reason}
    Faults Should Have Happened
    Clear Faults

Altered Handshake Should Die In Silence
    [Documentation]    DTLS drops what it can't decrypt, so the handshake ends with the last retry.
    Attempt Handshake
    Faults Should Have Happened
    Handshake Should Have Failed    read timeout expired
    No Alert Should Have Been Sent
    Handshake Should Never Have Completed For    client
    Handshake Should Never Have Completed For    server
    No Application Data Should Have Crossed The Link
    Clear Faults

Both Sides Should Complete With
    [Documentation]    Shows that this algorithm's right signatures are accepted.
    [Arguments]    ${algorithm}
    Configure DTLS    cert=${algorithm}    mutual=true
    Complete Handshake
    Client Should Have Been Authenticated    ${algorithm}

Wrong Signature Should Be Refused
    [Documentation]    Changes one bit in this part of a side's handshake signature.
    [Arguments]    ${signer}    ${part}
    IF    "${signer}" == "server"
        Alter Message    ${SERVER_SIGNS_IN}[${DTLS}]    ${part}    sender=server
        Altered Handshake Should Be Refused By    client    decrypt_error    bad signature
    ELSE
        Alter Message    CertificateVerify    ${part}    sender=client
        Altered Handshake Should Be Refused By    server    decrypt_error    bad signature
    END

Only Two Right Halves Should Pass
    [Documentation]    Tries a hybrid whole, and then with each half of each side's signature wrong.
    [Arguments]    ${algorithm}
    Both Sides Should Complete With    ${algorithm}
    FOR    ${signer}    IN    server    client
        Wrong Signature Should Be Refused    ${signer}    classical signature
        Wrong Signature Should Be Refused    ${signer}    post-quantum signature
    END

Altered Records Should Be Dropped
    [Documentation]    Byte 2 is in the header of both versions, and byte 22 in the encrypted text.
    [Arguments]    ${sender}    ${receiver}
    FOR    ${number}    ${byte}    IN ENUMERATE    2    22    -1    start=1
        Corrupt Datagram    application data    sender=${sender}    after=handshake    number=${number}    byte=${byte}
    END
    Complete Handshake
    FOR    ${_}    IN RANGE    3
        Message Should Not Get Through    ${sender}    DESCEND TO AND MAINTAIN FL100
        Fault Should Have Met Silence From    ${receiver}
        No Message Should Have Been Accepted Since The Fault
    END
    Faults Should Have Happened
    Send Message    ${sender}    DISREGARD
    Clear Faults

Replay Should Have Been Ignored
    [Documentation]    The copies arrived, drew no answer, gave no data, and did the session no harm.
    Faults Should Have Happened
    Fault Should Have Met Silence From    client
    Fault Should Have Met Silence From    server
    No Message Should Have Been Accepted Since The Fault
    Send Message    server    PROCEED DIRECT TO ABBOT
    Send Message    client    WILCO
