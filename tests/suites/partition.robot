*** Settings ***
Documentation       Sealed messages from a crypto partition, between applications that know no cryptography.
...
...                 A message that must not open is first shown to open without the fault. The ground
...                 sends most of them, so that it is the aircraft's partition which has to reject them.

Library             aerorig.keywords.Aerorig

Test Setup          Start Applications    pairs=2

Test Tags           partition


*** Variables ***
@{SUITES}       X25519    X25519MLKEM768    X25519MLKEM768MLDSA    X448MLKEM1024MLDSA
@{SIGNING}      X25519MLKEM768MLDSA    X448MLKEM1024MLDSA
@{MODES}        base    auth
${TEXT}         CLIMB TO AND MAINTAIN FL350


*** Test Cases ***
Sealed Messages Cross VHF
    [Documentation]    One goes each way, and neither shows on the air.
    [Tags]    id:PAR-01    req:PAR-001    vhf
    Load Partition    X25519MLKEM768MLDSA
    Messages Cross Both Ways

Sealed Messages Cross HF
    [Documentation]    One goes each way, and neither shows on the air.
    [Tags]    id:PAR-02    req:PAR-001    hf
    Use Link    hf
    Load Partition    X25519MLKEM768
    Messages Cross Both Ways

The Partition Is Replaced Under Running Applications
    [Documentation]    Each suite takes its turn in each mode. The applications keep their processes and hashes.
    [Tags]    id:PAR-03    req:PAR-002    vhf
    FOR    ${suite}    IN    @{SUITES}
        FOR    ${mode}    IN    @{MODES}
            Load Partition    ${suite}    mode=${mode}
            Messages Cross Both Ways
            Applications Should Be Unchanged
        END
    END

The Applications Link No Cryptography
    [Documentation]    Their files hold none of the constants and labels that the partition's does.
    [Tags]    id:PAR-04    req:PAR-003
    Applications Should Be Unchanged
    Program Should Link No Cryptography    sender
    Program Should Link No Cryptography    receiver

Each Application Has Its Own Key
    [Documentation]    Eight applications get eight keys, and one that asks again gets the same.
    [Tags]    id:PAR-05    req:PAR-004
    [Setup]    Start Applications    pairs=4
    Load Partition    X25519MLKEM768
    VAR    @{keys}    @{EMPTY}
    FOR    ${pair}    IN RANGE    1    5
        FOR    ${role}    IN    sender    receiver
            ${key}    Get Public Key    client    ${role}    ${pair}
            Should Not Contain    ${keys}    ${key}
            VAR    @{keys}    @{keys}    ${key}
        END
    END
    ${again}    Get Public Key    client    sender    1
    Should Be Equal    ${again}    ${keys}[0]

A Wrong Sender Gets Nothing Opened
    [Documentation]    The receiver expects another application of the sending side.
    [Tags]    id:PAR-06    req:PAR-005    vhf
    FOR    ${suite}    IN    @{SUITES}
        A Message Has Opened    ${suite}    auth
        Open Expecting Another Sender    2
        Open Should Have Returned Nothing
    END

A Wrong Recipient Opens Nothing
    [Documentation]    Another application of the same partition is given the message.
    [Tags]    id:PAR-07    req:PAR-006    vhf
    FOR    ${suite}    IN    @{SUITES}
        FOR    ${mode}    IN    @{MODES}
            A Message Has Opened    ${suite}    ${mode}
            Open At Another Receiver    2
            Open Should Have Returned Nothing
        END
    END

A Wrong Mode Opens Nothing
    [Documentation]    The ground's partition is replaced by one of the same suite in the other mode.
    [Tags]    id:PAR-08    req:PAR-007    vhf
    FOR    ${suite}    IN    @{SUITES}
        FOR    ${expected}    ${used}    IN    auth    base    base    auth
            A Message Has Opened    ${suite}    ${expected}
            Load Partition    ${suite}    side=server    mode=${used}
            Send Sealed Message    server    ${TEXT}
            Open Should Have Returned Nothing
        END
    END

A Truncated Message Opens To Nothing
    [Documentation]    It loses one byte, its tag, its ciphertext too, part of its encapsulation, and then all.
    [Tags]    id:PAR-09    req:PAR-008    vhf
    FOR    ${suite}    IN    @{SUITES}
        FOR    ${mode}    IN    @{MODES}
            A Message Has Opened    ${suite}    ${mode}
            Cuts Open To Nothing    -1    -16    -43    -44    1    0
        END
    END

A Flipped Bit In Any Field Opens To Nothing
    [Documentation]    Each field has its first bit flipped, one in between, and its last.
    [Tags]    id:PAR-10    req:PAR-008    vhf
    FOR    ${mode}    IN    @{MODES}
        Flips Open To Nothing    X25519    ${mode}    ct1    ciphertext    tag
        Flips Open To Nothing    X25519MLKEM768    ${mode}    ct1    ct2    ciphertext    tag
        FOR    ${suite}    IN    @{SIGNING}
            Flips Open To Nothing    ${suite}    ${mode}    ct1    ct2    sig_ct    ciphertext    tag
        END
    END

A Sender With Only The Classical Half Gets Nothing Opened
    [Documentation]    It has the expected key's Diffie-Hellman secret, as a quantum computer would give it.
    [Tags]    id:PAR-11    req:PAR-009    vhf
    FOR    ${suite}    IN    @{SIGNING}
        A Message Has Opened    ${suite}    auth
        Open Expecting A Key That The Sender Half Holds    classical    2
        Open Should Have Returned Nothing
    END

A Sender With Only The Post-Quantum Half Gets Nothing Opened
    [Documentation]    It has the expected key's ML-DSA secret, as a break of that algorithm would give it.
    [Tags]    id:PAR-12    req:PAR-009    vhf
    FOR    ${suite}    IN    @{SIGNING}
        A Message Has Opened    ${suite}    auth
        Open Expecting A Key That The Sender Half Holds    post-quantum    2
        Open Should Have Returned Nothing
    END

Malformed Requests Harm No Application
    [Documentation]    They come from the second sender's port. A message from before them still opens.
    [Tags]    id:PAR-13    req:PAR-010    vhf
    A Message Has Opened    X25519MLKEM768MLDSA    auth
    The Second Sender Makes Malformed Requests
    Open Again
    Sealed Message Should Have Opened
    Send Sealed Message    client    ${TEXT}    pair=2
    Sealed Message Should Have Opened
    Applications Should Be Unchanged

A Crash Of The Partition Harms No Application
    [Documentation]    The sender is told, and goes on with the next partition and a new key.
    [Tags]    id:PAR-14    req:PAR-011    vhf
    FOR    ${signal}    ${cause}    IN    SEGV    fault    KILL    killed
        A Message Has Opened    X25519MLKEM768    auth
        Signal Partition    client    ${signal}
        Partition Should Have Ended    client    ${cause}
        Send Sealed Message    client    ${TEXT}
        Sealed Message Should Have Failed    the partition is unavailable
        Applications Should Be Unchanged
        Load Partition    X25519MLKEM768    side=client
        Messages Cross Both Ways
    END

A Crash Of An Application Harms No Other
    [Documentation]    The first sender is killed. The receiver keeps its key, and the second sender works.
    [Tags]    id:PAR-15    req:PAR-012    vhf
    A Message Has Opened    X25519MLKEM768    auth
    Kill Application    client    sender    1
    Open Again
    Sealed Message Should Have Opened
    Send Sealed Message    client    ${TEXT}
    Sealed Message Should Have Failed    the application has ended
    Send Sealed Message    client    ${TEXT}    pair=2
    Sealed Message Should Have Opened

The Largest Load Fits The Stated Limits
    [Documentation]    The largest suite holds eight keys, and seals and opens the longest plaintext.
    [Tags]    id:PAR-16    req:PAR-013    req:PAR-004    vhf
    [Setup]    Start Applications    pairs=4
    Load Partition    X448MLKEM1024MLDSA    heap_bytes=1048576    stack_bytes=262144
    FOR    ${pair}    IN RANGE    1    5
        Get Public Key    client    sender    ${pair}
        Get Public Key    client    receiver    ${pair}
    END
    FOR    ${side}    IN    client    server
        Send Sealed Message    ${side}    size=4096    pair=4
        Sealed Message Should Have Opened
    END

A Partition That Passes A Limit Is Ended
    [Documentation]    It gets too little heap, then too little stack, for ML-DSA. Then it hangs.
    [Tags]    id:PAR-17    req:PAR-013    req:PAR-014    vhf
    A Message Has Opened    X25519MLKEM768MLDSA    auth
    Load Partition    X25519MLKEM768MLDSA    side=client    heap_bytes=24576
    Sealing Ends The Partition    out of memory
    Load Partition    X25519MLKEM768MLDSA    side=client    stack_bytes=24576
    Sealing Ends The Partition    out of stack
    Load Partition    X25519MLKEM768MLDSA    side=client    time_limit_s=0.2
    Signal Partition    client    STOP
    Sealing Ends The Partition    out of time
    Applications Should Be Unchanged

The Partition Wipes Its Memory As It Ends
    [Documentation]    It holds a key each time, and is closed, told to stop, and crashed in two ways.
    [Tags]    id:PAR-18    req:PAR-014
    FOR    ${signal}    ${cause}    IN    ${NONE}    closed    TERM    stopped    SEGV    fault    ABRT    fault
        Load Partition    X25519MLKEM768MLDSA    side=client
        Get Public Key    client    sender
        IF    $signal
            Signal Partition    client    ${signal}
        ELSE
            End Partition    client
        END
        Partition Should Have Ended    client    ${cause}
        Partition Should Have Wiped Its Memory    client
    END

Sealing Has Known Limits
    [Documentation]    These messages open, although a user might hope that they would not.
    [Tags]    id:PAR-19    req:PAR-015    vhf
    A Message Has Opened    X25519MLKEM768MLDSA    auth
    Open Again
    Sealed Message Should Have Opened
    A Message Has Opened    X25519MLKEM768MLDSA    base
    Open Expecting Another Sender    2
    Sealed Message Should Have Opened
    A Message Has Opened    X25519MLKEM768    auth
    Open Expecting A Key That The Sender Half Holds    classical    2
    Sealed Message Should Have Opened


*** Keywords ***
Messages Cross Both Ways
    [Documentation]    Each side seals a message for the other.
    FOR    ${side}    IN    client    server
        Send Sealed Message    ${side}    ${TEXT}
        Sealed Message Should Have Opened
        Text Should Not Have Been On The Air    ${TEXT}
    END

A Message Has Opened
    [Documentation]    Both sides get this partition, and the ground seals a message for the aircraft.
    [Arguments]    ${suite}    ${mode}
    Load Partition    ${suite}    mode=${mode}
    Send Sealed Message    server    ${TEXT}
    Sealed Message Should Have Opened

Cuts Open To Nothing
    [Documentation]    The latest message is cut to each length, and then opens whole.
    [Arguments]    @{lengths}
    FOR    ${length}    IN    @{lengths}
        Open Truncated    ${length}
        Open Should Have Returned Nothing
    END
    Open Again
    Sealed Message Should Have Opened

Flips Open To Nothing
    [Documentation]    A message has one bit flipped at a time, and then opens as it was.
    [Arguments]    ${suite}    ${mode}    @{fields}
    A Message Has Opened    ${suite}    ${mode}
    FOR    ${field}    IN    @{fields}
        FOR    ${bit}    IN    0    77    -1
            Open With A Flipped Bit    ${field}    ${bit}
            Open Should Have Returned Nothing
        END
    END
    Open Again
    Sealed Message Should Have Opened

Sealing Ends The Partition
    [Documentation]    The aircraft's sender is told that its partition has gone.
    [Arguments]    ${cause}
    Send Sealed Message    client    ${TEXT}
    Sealed Message Should Have Failed    the partition is unavailable
    Partition Should Have Ended    client    ${cause}
    Partition Should Have Wiped Its Memory    client

The Second Sender Makes Malformed Requests
    [Documentation]    The partition refuses each, and says why.
    Request Should Be Refused    client    ${EMPTY}    cut short    pair=2
    Request Should Be Refused    client    02 01    another version    pair=2
    Request Should Be Refused    client    01 7F    no such call    pair=2
    Request Should Be Refused    client    01 03 FFFF 00    cut short    pair=2
    Request Should Be Refused    client    01 02 0000    call setup    pair=2
    Request Should Be Refused    client    01 02 0000    plaintext is too long    zeros=4097    pair=2
    Request Should Be Refused    client    01 03 0000    longer than the port    zeros=16381    pair=2
    Get Public Key    client    sender    2
    Request Should Be Refused    client    01 02 0003 010203    not one of this suite    pair=2
