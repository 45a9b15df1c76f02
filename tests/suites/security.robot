*** Settings ***
Documentation       What an impostor or a weaker peer must not achieve.
...
...                 Each test runs on each link, in each DTLS version and for each role of its `on:`
...                 tags, and holds for any seed. A refusal is shown by no Finished and no data. The
...                 alert and the reason after a side's name are asked of the agent alone. Your own
...                 stack must instead complete the same handshake without the flaw.

Library             aerorig.keywords.Aerorig

Test Tags           security    on:vhf    on:hf    on:1.2    on:1.3


*** Variables ***
# Where the DTLS versions differ.
&{OTHER_VERSION}        1.2=1.3    1.3=1.2
&{NO_CERTIFICATE}       1.2=handshake_failure    1.3=certificate_required
${CLASSICAL}            X25519,P-256,P-384


*** Test Cases ***
Sound Certificates Are Accepted
    [Documentation]    With nothing wrong, each side checks the other's chain through an intermediate
    ...    authority, with its revocation lists, and completes.
    [Tags]    id:SECU-01    req:SEC-006    certificates
    Prefer DTLS    mutual=true    check_revocation=true    chain_length=3    send=without-root
    Complete Handshake
    No Alert Should Have Been Sent

Ground Certificate From An Unknown Authority Is Refused
    [Documentation]    The aircraft doesn't hold the root of the ground's chain.
    [Tags]    id:SECU-02    req:SEC-001    certificates    about:client
    Start Server    issuer=untrusted
    Handshake Should Be Refused By    client    unknown_ca    certificate verify failed

Aircraft Certificate From An Unknown Authority Is Refused
    [Documentation]    The ground doesn't hold the root of the aircraft's chain.
    [Tags]    id:SECU-03    req:SEC-002    certificates    about:server    about:client-authentication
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
    [Tags]    id:SECU-05    req:SEC-004    certificates    about:server    about:client-authentication
    Start Client    flaw=expired
    Handshake Should Be Refused By    server    certificate_expired    certificate has expired
    Start Client    flaw=not-yet-valid
    Handshake Should Be Refused By    server    bad_certificate or certificate_expired    not yet valid

Revoked Ground Certificate Is Refused
    [Documentation]    The aircraft holds a revocation list that names it.
    [Tags]    id:SECU-06    req:SEC-006    certificates    about:revocation    about:client
    Start Server    flaw=revoked
    Handshake Should Be Refused By    client    certificate_revoked    certificate revoked

Revoked Aircraft Certificate Is Refused
    [Documentation]    The ground holds a revocation list that names it.
    [Tags]    id:SECU-07    req:SEC-006    certificates    about:server    about:client-authentication
    ...       about:revocation
    Start Client    flaw=revoked
    Handshake Should Be Refused By    server    certificate_revoked    certificate revoked

Certificate From An Expired Authority Is Refused
    [Documentation]    The peer's certificate is sound, but its issuer's ran out yesterday.
    [Tags]    id:SECU-08    req:SEC-004    certificates    long:hf    about:client-authentication
    ...       on:client    on:server
    Peer's Chain Should Be Refused    expired-authority    certificate_expired    certificate has expired

Certificate From A Revoked Authority Is Refused
    [Documentation]    The peer's certificate is sound, but its issuer's is on the root's revocation list.
    [Tags]    id:SECU-36    req:SEC-006    certificates    long:hf    about:client-authentication
    ...       on:client    on:server    about:revocation
    Peer's Chain Should Be Refused    revoked-authority    certificate_revoked    certificate revoked

Ground Certificate With Another Name Is Refused
    [Documentation]    A trusted authority issued it, but to somebody else.
    [Tags]    id:SECU-09    req:SEC-005    certificates    about:client
    Start Server    flaw=wrong-name
    Handshake Should Be Refused By    client    bad_certificate    hostname mismatch

Aircraft Certificate With Another Name Is Refused
    [Documentation]    A trusted authority issued it, but to somebody else.
    [Tags]    id:SECU-10    req:SEC-005    certificates    about:server    about:client-authentication
    ...       about:client-names
    Start Client    flaw=wrong-name
    Handshake Should Be Refused By    server    bad_certificate    hostname mismatch

Forged Certificate Is Refused
    [Documentation]    It names the trusted authority, whose signature on it is wrong by one bit.
    [Tags]    id:SECU-11    req:SEC-008    certificates    about:client-authentication    on:client    on:server
    Run Keyword    Start ${PEER}    flaw=forged
    Handshake Should Be Refused By    ${SIDE}    decrypt_error or bad_certificate    certificate signature failure

Aircraft Without A Certificate Is Refused
    [Documentation]    The ground asks for one, and the aircraft has none.
    [Tags]    id:SECU-12    req:SEC-007    certificates    about:server    about:client-authentication
    Start Client    flaw=missing
    Handshake Should Be Refused By    server    ${NO_CERTIFICATE}[${DTLS}]    did not return a certificate

Ground Without A Certificate Is Refused
    [Documentation]    Its Certificate message holds an empty list.
    [Tags]    id:SECU-13    req:SEC-007    certificates    about:client
    Alter Message    Certificate    certificates    sender=server
    Handshake Should Be Refused By    client    decode_error    length mismatch

Aircraft Offers No Cipher Suite That Protects Nothing
    [Documentation]    With a NULL, anonymous or broken suite on offer, any ground station can choose to
    ...    skip the encryption or its own authentication.
    [Tags]    id:SECU-37    req:SEC-016    downgrade    about:client    -on:hf
    Complete Handshake
    No Broken Cipher Suite Should Have Been Offered

Aircraft With Only Classical Groups Is Refused
    [Documentation]    The ground's policy is a post-quantum key exchange.
    [Tags]    id:SECU-14    req:SEC-009    downgrade    about:server    about:only-post-quantum-kex
    Prefer DTLS    kex=X25519MLKEM768
    Start Client    kex=${CLASSICAL}
    Handshake Should Be Refused By    server    handshake_failure
    Datagram Should Not Have Been Sent    ServerHello

Ground With Only Classical Groups Is Refused
    [Documentation]    The aircraft's policy is a post-quantum key exchange. In DTLS 1.2 it lists P-384
    ...    for the certificate's sake, and must refuse that curve when the ground takes it up. In 1.3 it
    ...    must not list one.
    [Tags]    id:SECU-15    req:SEC-009    downgrade    about:client    about:only-post-quantum-kex
    Prefer DTLS    kex=X25519MLKEM768    cert=ECDSA-P384
    Start Server    kex=${CLASSICAL}
    IF    "${DTLS}" == "1.2"
        Handshake Should Be Refused By    client    illegal_parameter    wrong curve
    ELSE
        Handshake Should Give No Session
        Agents Should Have Ended It With    handshake_failure    no suitable key share
    END

Peer That Prefers A Classical Group Gets The Post-Quantum One
    [Documentation]    The peer lists a classical group first.
    [Tags]    id:SECU-16    req:SEC-009    downgrade    long:hf    about:only-post-quantum-kex
    ...       on:client    on:server
    ${used} =    Prefer DTLS    kex=X25519MLKEM768
    Run Keyword    Start ${PEER}    kex=P-384,${used.kex}
    Complete Handshake
    Negotiated Algorithms Should Be    kex=${used.kex}

Peer With Another Version Is Refused
    [Documentation]    The peer speaks only the version that the policy doesn't, with the usual groups.
    [Tags]    id:SECU-17    req:SEC-010    downgrade    about:one-version    on:client    on:server
    Run Keyword    Start ${PEER}    dtls=${OTHER_VERSION}[${DTLS}]    kex=P-384,P-256,X25519,X25519MLKEM768
    Handshake Should Give No Session
    Agents Should Have Ended It With    protocol_version    unsupported protocol

Aircraft's Hello With An Older Version Is Refused
    [Documentation]    It names the version before the policy's: 1.2 for 1.3, and 1.0 for 1.2.
    [Tags]    id:SECU-18    req:SEC-010    downgrade    about:server    about:one-version
    Alter Message    ClientHello    version
    Handshake Should Be Refused By    server    protocol_version    unsupported protocol
    Datagram Should Not Have Been Sent    ServerHello

Ground's Hello With An Older Version Is Refused
    [Documentation]    It names the version before the policy's: 1.2 for 1.3, and 1.0 for 1.2.
    [Tags]    id:SECU-38    req:SEC-010    downgrade    about:client
    Alter Message    ServerHello    version
    Handshake Should Be Refused By    client    protocol_version or illegal_parameter    protocol


*** Keywords ***
Peer's Chain Should Be Refused
    [Documentation]    The peer sends its certificate with that of an intermediate authority.
    [Arguments]    ${flaw}    ${agents_alert}    ${agents_reason}
    Configure DTLS    chain_length=3    send=without-root
    Run Keyword    Start ${PEER}    flaw=${flaw}
    Handshake Should Be Refused By    ${SIDE}    ${agents_alert}    ${agents_reason}

Agents Should Have Ended It With
    [Documentation]    Between two agents, it is the ground that finds nothing in common.
    [Arguments]    ${alert}    ${reason}
    Handshake Should Have Failed
    Only For The Agent    both    Server Should Have Sent Alert    ${alert}
    Only For The Agent    both    State Should Be    server    failed    ${reason}
