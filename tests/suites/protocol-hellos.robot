*** Settings ***
Documentation       Hellos and extensions: what a stack must ignore, and what it must refuse.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    hellos    req:PRO-003


*** Variables ***
# The peer's hello. The keys are the stack's role and version.
&{HELLO}        client 1.2=ServerHello    client 1.3=ServerHello
...             server 1.2=ClientHello    server 1.3=ClientHello


*** Test Cases ***
Unknown Extensions Are Ignored
    [Documentation]    RFC 5246, 7.4.1.4; RFC 8446, 4.1.2. The values are those that RFC 8701 reserves.
    [Tags]    id:PROT-201    on:server    on:1.2    on:1.3
    Peer Adds Extension    ClientHello    fafa    0102
    Peer Adds Extension    ClientHello    1a1a
    Stack Should Carry On

Unknown Cipher Suites Are Ignored
    [Documentation]    RFC 5246, 7.4.1.2; RFC 8446, 4.1.2: the server must go on with the others.
    [Tags]    id:PROT-202    on:server    on:1.2    on:1.3
    Peer Changes    ClientHello    cipher_suites    preceded by 0a0a 2a2a
    Stack Should Carry On

Long List Of Cipher Suites Is Read To Its End
    [Documentation]    RFC 5246, 7.4.1.2: 300 unknown ones come before the first that the server has.
    [Tags]    id:PROT-203    on:server    on:1.2
    Peer Changes    ClientHello    cipher_suites    preceded by 0a0a*300
    Stack Should Carry On

Unknown Groups Are Ignored
    [Documentation]    RFC 8701, 3.2; RFC 8446, 9.3: the server must go on with the others.
    [Tags]    id:PROT-204    on:server    on:1.2    on:1.3
    Peer Changes    ClientHello    groups    preceded by 0a0a
    Stack Should Carry On

Unknown Signature Schemes Are Ignored
    [Documentation]    RFC 8701, 3.2; RFC 8446, 9.3: the server must go on with the others.
    [Tags]    id:PROT-205    on:server    on:1.2    on:1.3
    Peer Changes    ClientHello    schemes    preceded by 0a0a
    Stack Should Carry On

Unknown Versions Are Ignored
    [Documentation]    RFC 8446, 4.2.1: the server must go on with the others.
    [Tags]    id:PROT-206    on:server    on:1.3
    Peer Changes    ClientHello    versions    preceded by 0a0a fefa
    Stack Should Carry On

Version From The Future Is Answered With The Highest Known
    [Documentation]    RFC 5246, E.1: the server must reply with the highest version that it has.
    [Tags]    id:PROT-207    on:server    on:1.2
    Peer Changes    ClientHello    version    set to fefb
    Stack Should Carry On

Unknown Compression Methods Are Ignored
    [Documentation]    RFC 5246, 7.4.1.2: the list still holds the null method.
    [Tags]    id:PROT-208    on:server    on:1.2
    Peer Changes    ClientHello    compression_methods    preceded by 7f
    Stack Should Carry On

Unknown Session ID Leads To A Full Handshake
    [Documentation]    RFC 5246, 7.4.1.3: the server finds no such session, and makes a new one.
    [Tags]    id:PROT-209    on:server    on:1.2
    Peer Changes    ClientHello    session_id    set to 5a*32
    Stack Should Carry On

Hello Without The Null Compression Method Is Refused
    [Documentation]    RFC 5246, 7.4.1.2 and 7.4.1.3: the list must hold it, and the server can only
    ...    choose from the list.
    [Tags]    id:PROT-210    on:server    on:1.2
    Peer Changes    ClientHello    compression_methods    set to 7f
    Stack Should Refuse

Hello That Offers Compression Is Refused
    [Documentation]    RFC 8446, 4.1.2: the list must be exactly one zero.
    [Tags]    id:PROT-211    on:server    on:1.3
    Peer Changes    ClientHello    compression_methods    set to 0100
    Stack Should Refuse

Hello With A Legacy Cookie Is Refused
    [Documentation]    RFC 9147, 5.3: that field must be empty.
    [Tags]    id:PROT-212    on:server    on:1.3
    Peer Changes    ClientHello    legacy_cookie    set to 5a*16
    Stack Should Refuse

Wrong Cookie Is Refused
    [Documentation]    RFC 9147, 5.1: the server must end the handshake.
    [Tags]    id:PROT-213    on:server    on:1.3
    Prefer DTLS    cookie=true
    Only If The Stack    asks for a cookie
    Peer Changes    second ClientHello    cookie/value    flipped at -1
    Stack Should Refuse

Hello With No Known Cipher Suite Is Refused
    [Documentation]    RFC 5246, 7.4.1.3; RFC 8446, 4.1.1: the server can only choose from the list.
    [Tags]    id:PROT-214    on:server    on:1.2    on:1.3
    Peer Changes    ClientHello    cipher_suites    set to 0a0a
    Stack Should Refuse

Hello With An Empty List Of Cipher Suites Is Refused
    [Documentation]    RFC 6347, 4.2.1; RFC 9147, 5.3: the list has at least one.
    [Tags]    id:PROT-215    on:server    on:1.2    on:1.3
    Peer Changes    ClientHello    cipher_suites    empty
    Stack Should Refuse

Hello With Half A Cipher Suite Is Refused
    [Documentation]    RFC 5246, 4.3; RFC 8446, 3.4: a list's length must be a multiple of its elements'
    ...    size.
    [Tags]    id:PROT-216    on:server    on:1.2    on:1.3
    Peer Changes    ClientHello    cipher_suites    lengthened
    Stack Should Refuse

Hello With No Known Signature Scheme Is Refused
    [Documentation]    RFC 5246, 7.4.3; RFC 8446, 4.4.3: the server must sign with one that was offered.
    [Tags]    id:PROT-217    on:server    on:1.2    on:1.3
    Peer Changes    ClientHello    schemes    set to 0a0a
    Stack Should Refuse

Hello With No Known Group Is Refused
    [Documentation]    RFC 8446, 4.1.1: the server must abort.
    [Tags]    id:PROT-218    on:server    on:1.3
    Peer Offers No Key Share
    Peer Changes    ClientHello    groups    set to 0a0a
    Stack Should Refuse

Hello With No Known Version Is Refused
    [Documentation]    RFC 8446, 4.2.1: the server must select only a version from that list.
    [Tags]    id:PROT-219    on:server    on:1.3
    Peer Changes    ClientHello    versions    set to 0a0a
    Stack Should Refuse

Hello Without Signature Algorithms Is Refused
    [Documentation]    RFC 8446, 4.2.3: a server with a certificate must abort.
    [Tags]    id:PROT-220    on:server    on:1.3
    Peer Changes    ClientHello    signature_algorithms    removed
    Stack Should Refuse

Hello With Key Shares And No Groups Is Refused
    [Documentation]    RFC 8446, 9.2: each of these extensions needs the other.
    [Tags]    id:PROT-221    on:server    on:1.3
    Peer Changes    ClientHello    supported_groups    removed
    Stack Should Refuse

Hello Without The Key Share Extension Is Refused
    [Documentation]    RFC 8446, 9.2 and 4.1.3: with no pre-shared key, there would be no secret.
    [Tags]    id:PROT-222    on:client    on:server    on:1.3
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    key_share    removed
    Stack Should Refuse

Session ID Of 33 Bytes Is Refused
    [Documentation]    RFC 5246, 7.4.1.2; RFC 8446, 4.1.2 and 6: it has at most 32.
    [Tags]    id:PROT-223    on:client    on:server    on:1.2    on:1.3
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    session_id    set to 5a*33
    Stack Should Refuse

Hello With A Byte After Its Extensions Is Refused
    [Documentation]    RFC 5246, 7.4.1.2 and 7.2.2; RFC 8446, 6: the message must match its format
    ...    exactly.
    [Tags]    id:PROT-224    on:client    on:server    on:1.2    on:1.3
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    body    lengthened
    Stack Should Refuse

Hello That Ends Inside Its Random Is Refused
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6: the message can't be parsed.
    [Tags]    id:PROT-225    on:client    on:server    on:1.2    on:1.3
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    body    cut to 20
    Stack Should Refuse

Extensions That Run Past The Hello Are Refused
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6: the list's length claims one byte more than there
    ...    is.
    [Tags]    id:PROT-226    on:client    on:server    on:1.2    on:1.3
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    extensions    overstated
    Stack Should Refuse

Extension That Runs Past Its List Is Refused
    [Documentation]    RFC 5246, 7.2.2; RFC 8446, 6: the last extension claims 256 bytes, and has one.
    [Tags]    id:PROT-227    on:client    on:server    on:1.2    on:1.3
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    extensions    followed by fafa 0100 00
    Stack Should Refuse

Extension That Comes Twice Does No Harm
    [Documentation]    RFC 5246, 7.4.1.4; RFC 8446, 4.2: no sender may do this, and no receiver's answer
    ...    is laid down.
    [Tags]    id:PROT-228    on:client    on:server    on:1.2    on:1.3
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    extensions    followed by 00170000 00170000
    Stack Should Survive

First Handshake That Claims To Be A Renegotiation Is Refused
    [Documentation]    RFC 5746, 3.4 and 3.6: renegotiation_info must then be empty.
    [Tags]    id:PROT-229    on:client    on:server    on:1.2
    Only If The Stack    agrees on secure renegotiation
    Peer Changes    ${HELLO}[${SIDE} ${DTLS}]    renegotiated_connection    set to 5a*12
    Stack Should Refuse

Cipher Suite That Was Not Offered Is Refused
    [Documentation]    RFC 5246, 7.4.1.3; RFC 8446, 4.1.3: the peer takes one that it can finish, if the
    ...    client leaves any.
    [Tags]    id:PROT-230    on:client    on:1.2    on:1.3
    Peer Chooses An Unoffered    cipher suite
    Stack Should Refuse

Suite Without Any Protection Is Refused
    [Documentation]    RFC 5246, A.5: TLS_NULL_WITH_NULL_NULL must not be negotiated.
    [Tags]    id:PROT-231    on:client    on:1.2
    Peer Changes    ServerHello    cipher_suite    set to 0000
    Stack Should Refuse

Cipher Suite Of The Later Version Is Refused
    [Documentation]    RFC 8446, B.4: the suites of one version can't be used with the other.
    [Tags]    id:PROT-232    on:client    on:1.2
    Peer Changes    ServerHello    cipher_suite    set to 1301
    Stack Should Refuse

Cipher Suite Of The Earlier Version Is Refused
    [Documentation]    RFC 8446, B.4: the suites of one version can't be used with the other.
    [Tags]    id:PROT-233    on:client    on:1.3
    Peer Changes    ServerHello    cipher_suite    set to c02b
    Stack Should Refuse

Compression That Was Not Offered Is Refused
    [Documentation]    RFC 5246, 7.4.1.3; RFC 8446, 4.1.3: the method must come from the client's list.
    [Tags]    id:PROT-234    on:client    on:1.2    on:1.3
    Peer Changes    ServerHello    compression_method    set to 7f
    Stack Should Refuse

Version That Was Not Offered Is Refused
    [Documentation]    RFC 5246, E.1: the client must end the handshake.
    [Tags]    id:PROT-235    on:client    on:1.2
    Peer Changes    ServerHello    version    set to fefb
    Stack Should Refuse

Selected Version That Was Not Offered Is Refused
    [Documentation]    RFC 8446, 4.2.1: the client must abort.
    [Tags]    id:PROT-236    on:client    on:1.3
    Peer Changes    ServerHello    selected_version    set to fefa
    Stack Should Refuse

Earlier Version In Supported Versions Is Refused
    [Documentation]    RFC 8446, 4.2.1: that extension never selects an earlier version.
    [Tags]    id:PROT-237    on:client    on:1.3
    Peer Changes    ServerHello    selected_version    set to fefd
    Stack Should Refuse

Marked Downgrade Is Refused
    [Documentation]    RFC 8446, 4.1.3; RFC 9147, 5.3: the server's random says that it has the later
    ...    version too.
    [Tags]    id:PROT-238    on:client    on:1.3
    Peer Falls Back
    Peer Changes    ServerHello    random    ending in 444f574e47524401
    Stack Should Refuse

Session ID That The Client Never Sent Is Refused
    [Documentation]    RFC 8446, 4.1.3; RFC 9147, 5: a DTLS server leaves the field empty.
    [Tags]    id:PROT-239    on:client    on:1.3
    Peer Changes    ServerHello    session_id    set to 5a*32
    Stack Should Refuse

Unsolicited Extension In The ServerHello Is Refused
    [Documentation]    RFC 5246, 7.4.1.4; RFC 8446, 4.2: the client must abort.
    [Tags]    id:PROT-240    on:client    on:1.2    on:1.3
    Peer Adds Extension    ServerHello    fafa
    Stack Should Refuse

Pre-Shared Key That Was Not Offered Is Refused
    [Documentation]    RFC 8446, 4.2.11: the server selects an identity, and the client sent none.
    [Tags]    id:PROT-241    on:client    on:1.3
    Peer Adds Extension    ServerHello    pre_shared_key    0000
    Stack Should Refuse

Unsolicited Encrypted Extension Is Refused
    [Documentation]    RFC 8446, 4.2: the client must abort.
    [Tags]    id:PROT-242    on:client    on:1.3
    Peer Adds Extension    EncryptedExtensions    fafa
    Stack Should Refuse

Extension In The Wrong Message Is Refused
    [Documentation]    RFC 8446, 4.3.1: supported_versions is forbidden in EncryptedExtensions.
    [Tags]    id:PROT-243    on:client    on:1.3
    Peer Adds Extension    EncryptedExtensions    supported_versions    fefc
    Stack Should Refuse

Early Data That Was Not Offered Is Refused
    [Documentation]    RFC 8446, 4.2.10: the server accepts early data, and the client sent none.
    [Tags]    id:PROT-244    on:client    on:1.3
    Peer Adds Extension    EncryptedExtensions    early_data
    Stack Should Refuse

Retry That Changes Nothing Is Refused
    [Documentation]    RFC 8446, 4.1.4: the HelloRetryRequest has neither a cookie nor a group.
    [Tags]    id:PROT-245    on:client    on:1.3
    Peer Asks For A Cookie
    Peer Changes    HelloRetryRequest    extensions    set to 002b 0002 fefc
    Stack Should Abort

Retry For A Group That Was Not Offered Is Refused
    [Documentation]    RFC 8446, 4.2.8: the client must abort.
    [Tags]    id:PROT-246    on:client    on:1.3
    Peer Asks For A Cookie
    Peer Changes    HelloRetryRequest    extensions    set to 002b 0002 fefc 0033 0002 0a0a
    Stack Should Abort

Retry With An Empty Cookie Is Refused
    [Documentation]    RFC 8446, 4.2.2 and 6: a cookie has at least one byte.
    [Tags]    id:PROT-247    on:client    on:1.3
    Peer Asks For A Cookie
    Peer Changes    HelloRetryRequest    cookie/value    empty
    Stack Should Abort

Cipher Suite That Changes After A Retry Is Refused
    [Documentation]    RFC 8446, 4.1.4: the ServerHello must have the suite of the HelloRetryRequest.
    [Tags]    id:PROT-248    on:client    on:1.3
    Peer Asks For A Cookie
    Peer Changes    HelloRetryRequest    cipher_suite    set to 1303
    Stack Should Refuse

Unknown Extension In A CertificateRequest Is Ignored
    [Documentation]    RFC 8446, 4.3.2: clients must ignore those that they don't know.
    [Tags]    id:PROT-249    on:client    on:1.3    about:mutual
    Configure DTLS    mutual=true
    Peer Adds Extension    CertificateRequest    fafa    0102
    Stack Should Carry On

CertificateRequest Without Signature Algorithms Is Refused
    [Documentation]    RFC 8446, 4.3.2 and 4.4.3: the extension must be there, and the client can only
    ...    sign with one of its schemes.
    [Tags]    id:PROT-250    on:client    on:1.3    about:mutual
    Configure DTLS    mutual=true
    Peer Changes    CertificateRequest    extensions    set to fafa 0000
    Stack Should Refuse
