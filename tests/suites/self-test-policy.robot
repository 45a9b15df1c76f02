*** Settings ***
Documentation       Holds the agent to a policy that its settings break, and shows that the probes notice.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           self-test    req:RIG-002    about:rig


*** Test Cases ***
A Forbidden Version Is Noticed
    [Documentation]    The agent speaks DTLS 1.2, which the second policy forbids.
    [Tags]    id:SELF-POLICY-1    on:client    on:server
    Configure DTLS    dtls=1.2    kex=P-384
    Use Policy    default
    Stack Should Keep To The Policy    versions
    Use Policy    post-quantum
    Check Should Fail    Stack Should Keep To The Policy    versions

A Forbidden Suite Or Group Is Noticed
    [Documentation]    The agent is given a CBC suite, and then a curve that RFC 8422 has withdrawn.
    [Tags]    id:SELF-POLICY-2    on:client
    Use Policy    default
    Configure DTLS    dtls=1.2    kex=P-384    cipher_suite=TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA
    Check Should Fail    Stack Should Keep To The Policy    suites
    Configure DTLS    kex=secp256k1
    Check Should Fail    Stack Should Keep To The Policy    groups

A Server That Amplifies Is Noticed
    [Documentation]    The agent demands no cookie.
    [Tags]    id:SELF-POLICY-3    on:server
    Use Policy    default
    Configure DTLS    cookie=true
    Stack Should Keep To The Policy    amplification
    Configure DTLS    cookie=false
    Check Should Fail    Stack Should Keep To The Policy    amplification

A Stack That Can Be Talked Down Is Noticed
    [Documentation]    Both sides of the agent have a classical group, and put it first.
    [Tags]    id:SELF-POLICY-4    on:client    on:server
    Use Policy    default
    Stack Should Keep To The Policy    post-quantum key exchange
    Configure DTLS    ${SIDE}_kex=X25519,X25519MLKEM768
    Check Should Fail    Stack Should Keep To The Policy    post-quantum key exchange
