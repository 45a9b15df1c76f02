*** Settings ***
Documentation       Conformance with the RFCs of DTLS, as a peer finds it that breaks them on purpose.
...                 Each test first runs its control, a handshake in which the peer keeps to the
...                 protocol. This part holds the stack to what it sends itself.
...                 See docs/reference/conformance.md.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           protocol    sound    req:PRO-001


*** Test Cases ***
Sound Handshake Carries Data Both Ways
    [Documentation]    RFC 6347, 4.1; RFC 9147, 4.2: the peer keeps to the protocol. No record number is
    ...    used twice.
    [Tags]    id:PROT-001    on:client    on:server    on:1.2    on:1.3
    Stack Should Carry On
    Stack Should Have Kept The Rule    each record has a new number

Sound Handshake With A Client Certificate Carries Data
    [Documentation]    RFC 5246, 7.4.6; RFC 8446, 4.4.2: both sides authenticate.
    [Tags]    id:PROT-002    on:client    on:server    on:1.2    on:1.3    about:mutual
    Configure DTLS    mutual=true
    Stack Should Carry On
    Stack Should Have Sent    Certificate

Records In The Clear Have The Legacy Version
    [Documentation]    RFC 9147, 4: it must be fefd, or in a first ClientHello also feff.
    [Tags]    id:PROT-003    on:client    on:server    on:1.3
    Stack Should Carry On
    Stack Should Have Kept The Rule    records have the version of DTLS 1.2

No ChangeCipherSpec Is Sent
    [Documentation]    RFC 9147, 5: DTLS has no compatibility mode, and endpoints must not send this
    ...    message.
    [Tags]    id:PROT-004    on:client    on:server    on:1.3
    Stack Should Carry On
    Stack Should Have Kept The Rule    no ChangeCipherSpec is sent

Server Does Not Echo The Session ID
    [Documentation]    RFC 9147, 5: it must not, even for a client that sends one from an earlier
    ...    version.
    [Tags]    id:PROT-005    on:server    on:1.3
    Peer Changes    ClientHello    session_id    set to 5a*32
    Stack Should Carry On
    Stack Should Have Kept The Rule    the session ID is not echoed

Server Answers Only Extensions That Were Offered
    [Documentation]    RFC 5246, 7.4.1.4; RFC 8446, 4.2: an extension in a ServerHello must answer one
    ...    of the client's.
    [Tags]    id:PROT-006    on:server    on:1.2    on:1.3
    Stack Should Carry On
    Stack Should Have Kept The Rule    only offered extensions are answered

Client Returns A Cookie In An Otherwise Equal Hello
    [Documentation]    RFC 6347, 4.2.1; RFC 9147, 5.1: clients must be prepared for a cookie in every
    ...    handshake.
    [Tags]    id:PROT-007    on:client    on:1.2    on:1.3
    Peer Asks For A Cookie
    Stack Should Carry On
    Stack Should Have Kept The Rule    the second hello repeats the first

Client Returns A Cookie Of 255 Bytes
    [Documentation]    RFC 6347, 4.2.1, raises the limit from 32 bytes to 255. RFC 8446, 4.2.2, allows
    ...    more.
    [Tags]    id:PROT-008    on:client    on:1.2    on:1.3
    Peer Asks For A Cookie    255
    Stack Should Carry On

Client Takes A HelloVerifyRequest Of Either Version
    [Documentation]    RFC 6347, 4.2.1: its version tells only the format. The control has feff.
    [Tags]    id:PROT-009    on:client    on:1.2
    Peer Asks For A Cookie
    Peer Changes    HelloVerifyRequest    version    set to fefd
    Stack Should Carry On

HelloVerifyRequest Has The Record Number Of The Hello
    [Documentation]    RFC 6347, 4.2.1: the server must use it, so that several requests don't share a
    ...    number.
    [Tags]    id:PROT-010    on:server    on:1.2
    Prefer DTLS    cookie=true
    Only If The Stack    asks for a cookie
    Peer Seals    ClientHello    skip=5
    Stack Should Carry On
    Stack Should Have Kept The Rule    a HelloVerifyRequest has the hello's record number

Server Asks For A Key Share That Is Missing
    [Documentation]    RFC 8446, 4.1.1: it must answer with a HelloRetryRequest.
    [Tags]    id:PROT-011    on:server    on:1.3
    Peer Offers No Key Share
    Stack Should Carry On
    Stack Should Have Sent    HelloRetryRequest

Server With Both Versions Marks A Downgrade
    [Documentation]    RFC 8446, 4.1.3; RFC 9147, 5.3: its random must tell a client that it could have
    ...    had the later version.
    [Tags]    id:PROT-012    on:server    on:1.3
    Peer Falls Back
    Stack Should Carry On
    Stack Should Have Kept The Rule    a downgrade is marked in the random
