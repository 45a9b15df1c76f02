*** Settings ***
Documentation       Seeds a fault for each check of the scripted peer, and shows that it then fails.

Library             aerorig.keywords.Aerorig

Suite Setup         Use Link    packet    rate=100000000    delay_s=0.001

Test Tags           self-test    req:RIG-002    about:rig    about:server


*** Test Cases ***
A Handshake That Completes Is No Refusal
    [Documentation]    An unknown extension is no reason to refuse, and the server takes it for none.
    [Tags]    id:SELF-SCRIPT-1
    Peer Adds Extension    ClientHello    fafa
    Check Should Fail    Stack Should Refuse
    Peer Adds Extension    ClientHello    fafa
    Check Should Fail    Stack Should Abort

A Refusal Counts For Nothing Without Its Control
    [Documentation]    The server refuses the peer's certificate, whatever the script does.
    [Tags]    id:SELF-SCRIPT-2
    Start Client    issuer=untrusted
    Peer Changes    Finished    verify_data    flipped
    Check Should Fail    Stack Should Refuse

A Departure That Never Happened Shows Nothing
    [Documentation]    The peer isn't asked for a certificate, so it has no CertificateVerify to omit.
    [Tags]    id:SELF-SCRIPT-3
    Peer Omits    CertificateVerify
    Check Should Fail    Stack Should Survive

A Session That Stalls Has Neither Aborted Nor Carried On
    [Documentation]    The server waits for a Finished that never comes.
    [Tags]    id:SELF-SCRIPT-4
    Peer Omits    Finished
    Stack Should Refuse
    Peer Omits    Finished
    Check Should Fail    Stack Should Abort
    Peer Omits    Finished
    Check Should Fail    Stack Should Carry On
    Peer Omits    Finished
    Check Should Fail    Stack Should Carry On Or End

Data That Is Taken Is Not Dropped And Data That Is Dropped Is Not Taken
    [Documentation]    One record is sound, and the other has a wrong tag.
    [Tags]    id:SELF-SCRIPT-5
    Peer Sends    application data
    Check Should Fail    Stack Should Drop The Data
    Peer Sends    application data    ciphertext=flipped at -1
    Check Should Fail    Stack Should Accept The Data Once

What The Stack Sent Is Held To What Is Asked
    [Documentation]    The server answers a wrong Finished with decrypt_error, and sends no KeyUpdate.
    [Tags]    id:SELF-SCRIPT-6
    Peer Changes    Finished    verify_data    flipped
    Stack Should Refuse
    Any Alert Should Have Been    decrypt_error
    Check Should Fail    Any Alert Should Have Been    illegal_parameter
    Stack Should Have Sent    Finished
    Check Should Fail    Stack Should Have Sent    KeyUpdate
    Stack Should Have Kept The Rule    no ChangeCipherSpec is sent
    Check Should Fail    Stack Should Have Kept The Rule    protected records have the connection ID
