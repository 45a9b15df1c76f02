*** Settings ***
Documentation       Gives the checks on radios the figures of a bad pair, on which they must fail.

Library             aerorig.keywords.Aerorig

Test Tags           self-test    req:RIG-002    about:rig


*** Test Cases ***
Checks On Radios Fail On Bad Radios
    [Documentation]    The signal is poor, the delay is long, and no burst ever decoded in noise.
    [Tags]    id:SELF-RADIOS    req:RIG-003
    Spoil Radio Measurements
    Check Should Fail    Radio Measurement Should Be At Least    snr_db    35
    Check Should Fail    Radio Measurement Should Be At Most    delay_s    0.005
    Check Should Fail    Radio Measurement Should Be At Most    sensitivity_loss_db    0.5
    Check Should Fail    Radio Measurement Should Be At Least    sensitivity_loss_db    -0.5
