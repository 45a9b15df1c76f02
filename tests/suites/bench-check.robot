*** Settings ***
Documentation       Measures a bench's radios, and proposes its file's values. A lab runs it first.

Library             aerorig.keywords.Aerorig

Test Tags           bench-check    about:radios    on:vhf    on:hf


*** Test Cases ***
The Signal Is Clean, On Time And On Frequency
    [Documentation]    Bursts at the working level cross both ways. They show the fixed delay, the
    ...    error between the references and what its correction leaves, and the signal's quality.
    [Tags]    id:BENCH-01    req:BENCH-001
    Measure Radios    signal
    Radio Measurement Should Be At Most    bursts_lost    0
    Radio Measurement Should Be At Least    snr_db    35
    Radio Measurement Should Be At Least    headroom_db    6
    Radio Measurement Should Be At Most    delay_s    0.005
    Radio Measurement Should Be At Most    timing_error_s    0.005
    Radio Measurement Should Be At Most    residual_offset_hz    10

The Lead Is Twice The Shortest That Is Safe
    [Documentation]    The lead is shortened until a burst is late, and then lengthened until a
    ...    series of bursts is in time.
    [Tags]    id:BENCH-02    req:BENCH-002
    Measure Radios    lead
    Radio Measurement Should Be At Least    lead_margin    2

The Radios Are As Sensitive As Loopback
    [Documentation]    The same bursts, with the same added noise, begin to decode at the same SNR
    ...    on the radios as in loopback.
    [Tags]    id:BENCH-03    req:BENCH-003
    Measure Radios    sensitivity
    Radio Measurement Should Be At Most    sensitivity_loss_db    0.5
    Radio Measurement Should Be At Least    sensitivity_loss_db    -0.5

One Radio's Signal Takes The Cable
    [Documentation]    A radio that is cabled to itself also hears itself through a leak inside its
    ...    case, so the other tests can pass with no cable. Only what takes the cable falls when a
    ...    programmable attenuator there is set to 10 dB. Without one, this test is skipped.
    [Tags]    id:BENCH-04    req:BENCH-004    about:one-radio
    Measure Radios    cable
    Radio Measurement Should Be At Least    fallen_db    8
