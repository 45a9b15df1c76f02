*** Settings ***
Documentation       Refusals for which an RFC names the alert. A stack must send that one if it sends
...                 any (RFC 8446, 6.2). The other parts take any alert, so a wrong one fails only here.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    alerts    req:PRO-010    on:1.3


*** Test Cases ***
Forged Record Gets The Alert For A Bad MAC
    [Documentation]    RFC 6347, 4.1.2.1; RFC 8446, 5.2.
    [Tags]    id:PROT-901    on:client    on:server    on:1.2
    Peer Sends    application data    ciphertext=flipped at -1
    Stack Should Drop The Data
    Any Alert Should Have Been    bad_record_mac

Wrong Finished Gets The Alert For A Decryption Error
    [Documentation]    RFC 8446, 4.4.4.
    [Tags]    id:PROT-902    on:client    on:server
    Peer Changes    Finished    verify_data    flipped
    Stack Should Refuse
    Any Alert Should Have Been    decrypt_error

Wrong Signature Gets The Alert For A Decryption Error
    [Documentation]    RFC 8446, 4.4.3.
    [Tags]    id:PROT-903    on:client    on:server    about:client-authentication
    Prefer DTLS    mutual=true
    Peer Changes    CertificateVerify    signature    flipped at 10
    Stack Should Refuse
    Any Alert Should Have Been    decrypt_error

Message Out Of Order Gets The Alert For An Unexpected Message
    [Documentation]    RFC 8446, 4.
    [Tags]    id:PROT-904    on:client
    Peer Omits    EncryptedExtensions
    Stack Should Refuse
    Any Alert Should Have Been    unexpected_message

Empty List Of Certificates Gets The Alert For A Decoding Error
    [Documentation]    RFC 8446, 4.4.2.4.
    [Tags]    id:PROT-905    on:client
    Peer Changes    Certificate    certificate_list    empty
    Stack Should Refuse
    Any Alert Should Have Been    decode_error

Unoffered Cipher Suite Gets The Alert For An Illegal Parameter
    [Documentation]    RFC 8446, 4.1.3.
    [Tags]    id:PROT-906    on:client
    Peer Chooses An Unoffered    cipher suite
    Stack Should Refuse
    Any Alert Should Have Been    illegal_parameter

Compression Gets The Alert For An Illegal Parameter
    [Documentation]    RFC 8446, 4.1.2.
    [Tags]    id:PROT-907    on:server
    Peer Changes    ClientHello    compression_methods    set to 0100
    Stack Should Refuse
    Any Alert Should Have Been    illegal_parameter

Missing Signature Algorithms Get The Alert For A Missing Extension
    [Documentation]    RFC 8446, 4.2.3.
    [Tags]    id:PROT-908    on:server
    Peer Changes    ClientHello    signature_algorithms    removed
    Stack Should Refuse
    Any Alert Should Have Been    missing_extension

Wrong Cookie Gets The Alert For An Illegal Parameter
    [Documentation]    RFC 9147, 5.1.
    [Tags]    id:PROT-909    on:server
    Prefer DTLS    cookie=true
    Only If The Stack    asks for a cookie
    Peer Changes    second ClientHello    cookie/value    flipped at -1
    Stack Should Refuse
    Any Alert Should Have Been    illegal_parameter

ML-KEM Key That Fails Its Check Gets The Alert For An Illegal Parameter
    [Documentation]    draft-ietf-tls-mlkem, 4.2; draft-ietf-tls-ecdhe-mlkem, 4.2.
    [Tags]    id:PROT-910    on:server
    Use Each Key Exchange With    ML-KEM
    Peer Changes    ClientHello    coefficients    starting with 010d
    Stack Should Refuse
    Any Alert Should Have Been    illegal_parameter

Short ML-KEM Ciphertext Gets The Alert For An Illegal Parameter
    [Documentation]    draft-ietf-tls-mlkem, 4.2; draft-ietf-tls-ecdhe-mlkem, 4.2.
    [Tags]    id:PROT-911    on:client
    Use Each Key Exchange With    ML-KEM
    Peer Changes    ServerHello    ml_kem    shortened
    Stack Should Refuse
    Any Alert Should Have Been    illegal_parameter

Unknown KeyUpdate Request Gets The Alert For An Illegal Parameter
    [Documentation]    RFC 8446, 4.6.3.
    [Tags]    id:PROT-912    on:client    on:server
    Peer Sends    KeyUpdate    body=02
    Stack Should Refuse
    Any Alert Should Have Been    illegal_parameter
