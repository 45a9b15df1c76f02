*** Settings ***
Documentation       A session that outlasts the aircraft's address. The OpenSSL agent has no connection
...                 IDs, so run this with `--bench wolfssl`, or on another kit target that has them.

Library             aerorig.keywords.Aerorig

Test Setup          Configure DTLS    kex=P-384    reconnect=carry-on    address_change=true
Test Tags           connection-ids    req:SHO-004    on:vhf    on:1.2    on:1.3


*** Test Cases ***
A Session With A Connection ID Follows The Aircraft To A New Address
    [Documentation]    There is no second handshake. The ID is that of the first contact, in clear, so
    ...    a listener can tell that both addresses are one aircraft's.
    [Tags]    id:CID-01
    Configure DTLS    connection_id_bytes=4
    Complete Handshake
    Handshake Should Have Been    none    new address    connection ID
    Send Message    server    CLIMB TO AND MAINTAIN FL350

A Session Without A Connection ID Is Lost With The Address
    [Documentation]    The control: the same message arrives, and the ground has no session for it.
    [Tags]    id:CID-02
    Attempt Handshake
    Datagram Should Have Arrived    application data    sender=client
    Handshake Should Have Failed    application data from the client did not reach the server
