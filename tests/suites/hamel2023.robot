*** Settings ***
Documentation       The 33 DTLS 1.2 configurations of Hamel 2023, each on VHF and on HF at
...                 1800 bit/s, on a clean channel.
...
...                 All must complete with no resend. The 29 that completed in the thesis must also
...                 be within 4 % of its total bytes.

Library             aerorig.keywords.Aerorig

Test Tags           hamel2023    req:PUB-001


*** Test Cases ***
Secp256k1 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-01    req:PUB-002    classical
    Repeat A Published Handshake    secp256k1    ECDSA-P384

Secp384r1 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-02    req:PUB-002    classical
    Repeat A Published Handshake    secp384r1    ECDSA-P384

Secp521r1 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-03    req:PUB-002    classical
    Repeat A Published Handshake    secp521r1    ECDSA-P384

Frodo640aes With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-04    req:PUB-002    kem
    Repeat A Published Handshake    Frodo640aes    ECDSA-P384

Frodo976aes With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-05    req:PUB-002    kem
    Repeat A Published Handshake    Frodo976aes    ECDSA-P384

Frodo1344aes With ECDSA-P384
    [Documentation]    Completes on both links, which it did not in the thesis.
    [Tags]    id:HAMEL-06    kem
    Finish A Handshake That Failed In The Thesis    Frodo1344aes    ECDSA-P384

Hqc128 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-07    req:PUB-002    kem
    Repeat A Published Handshake    hqc128    ECDSA-P384

Hqc192 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-08    req:PUB-002    kem
    Repeat A Published Handshake    hqc192    ECDSA-P384

Hqc256 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-09    req:PUB-002    kem
    Repeat A Published Handshake    hqc256    ECDSA-P384

Kyber512 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-10    req:PUB-002    kem
    Repeat A Published Handshake    Kyber512    ECDSA-P384

Kyber768 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-11    req:PUB-002    kem
    Repeat A Published Handshake    Kyber768    ECDSA-P384

Kyber1024 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-12    req:PUB-002    kem
    Repeat A Published Handshake    Kyber1024    ECDSA-P384

P256_Frodo640aes With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-13    req:PUB-002    kem
    Repeat A Published Handshake    P256_Frodo640aes    ECDSA-P384

P384_Frodo976aes With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-14    req:PUB-002    kem
    Repeat A Published Handshake    P384_Frodo976aes    ECDSA-P384

P521_Frodo1344aes With ECDSA-P384
    [Documentation]    Completes on both links, which it did not in the thesis.
    [Tags]    id:HAMEL-15    kem
    Finish A Handshake That Failed In The Thesis    P521_Frodo1344aes    ECDSA-P384

P256_hqc128 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-16    req:PUB-002    kem
    Repeat A Published Handshake    P256_hqc128    ECDSA-P384

P384_hqc192 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-17    req:PUB-002    kem
    Repeat A Published Handshake    P384_hqc192    ECDSA-P384

P521_hqc256 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-18    req:PUB-002    kem
    Repeat A Published Handshake    P521_hqc256    ECDSA-P384

P256_Kyber512 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-19    req:PUB-002    kem
    Repeat A Published Handshake    P256_Kyber512    ECDSA-P384

P384_Kyber768 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-20    req:PUB-002    kem
    Repeat A Published Handshake    P384_Kyber768    ECDSA-P384

P521_Kyber1024 With ECDSA-P384
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-21    req:PUB-002    kem
    Repeat A Published Handshake    P521_Kyber1024    ECDSA-P384

Kyber768 With Dilithium2
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-22    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    Dilithium2

Kyber768 With Dilithium3
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-23    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    Dilithium3

Kyber768 With Dilithium5
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-24    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    Dilithium5

Kyber768 With Falcon512
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-25    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    Falcon512

Kyber768 With Falcon1024
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-26    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    Falcon1024

Kyber768 With SPHINCS+
    [Documentation]    Completes on both links, which it did not in the thesis.
    [Tags]    id:HAMEL-27    signature
    Finish A Handshake That Failed In The Thesis    Kyber768    SPHINCS+

Kyber768 With P256_Dilithium2
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-28    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    P256_Dilithium2

Kyber768 With P384_Dilithium3
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-29    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    P384_Dilithium3

Kyber768 With P521_Dilithium5
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-30    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    P521_Dilithium5

Kyber768 With P256_Falcon512
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-31    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    P256_Falcon512

Kyber768 With P521_Falcon1024
    [Documentation]    Completes on both links, at the published size.
    [Tags]    id:HAMEL-32    req:PUB-002    signature
    Repeat A Published Handshake    Kyber768    P521_Falcon1024

Kyber768 With P256_SPHINCS+
    [Documentation]    Completes on both links, which it did not in the thesis.
    [Tags]    id:HAMEL-33    signature
    Finish A Handshake That Failed In The Thesis    Kyber768    P256_SPHINCS+


*** Keywords ***
Repeat A Published Handshake
    [Documentation]    Completes the handshake on each link, and compares its size with the thesis's.
    [Arguments]    ${kex}    ${cert}
    FOR    ${link}    IN    vhf    hf
        Complete The Thesis's Handshake    ${link}    ${kex}    ${cert}
        Total Bytes Should Be Near The Thesis    percent=4
    END

Finish A Handshake That Failed In The Thesis
    [Documentation]    Completes the handshake on each link. There is no figure to compare with.
    [Arguments]    ${kex}    ${cert}
    FOR    ${link}    IN    vhf    hf
        Complete The Thesis's Handshake    ${link}    ${kex}    ${cert}
    END

Complete The Thesis's Handshake
    [Documentation]    Runs one configuration with the thesis's DTLS options.
    [Arguments]    ${link}    ${kex}    ${cert}
    Use Link    ${link}
    Use Profile    hamel2023    kex=${kex}    cert=${cert}
    Complete Handshake
    Negotiated Algorithms Should Be    dtls=1.2    kex=${kex}    cert=${cert}
    DTLS Should Not Have Resent
