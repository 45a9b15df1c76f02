id: aeromodem_receiver
label: Aeromodem Receiver
category: '[Aeromodem]'

parameters:
- id: waveform
  label: Waveform
  dtype: enum
  options: [vdl2, hfdl]
  option_labels: [VDL Mode 2, HFDL]
- id: sample_rate_hz
  label: Sample Rate
  dtype: real
  default: samp_rate

inputs:
- {domain: stream, dtype: complex}

outputs:
- {domain: message, id: frames}

templates:
  imports: import aeromodem.blocks
  make: aeromodem.blocks.Receiver('${waveform}', ${sample_rate_hz})

documentation: |-
  Finds and decodes bursts, and gives a PDU for each frame. Its metadata holds time_s, snr_db,
  carrier_offset_hz, corrections, bit_rate, intact and, on HFDL, slots.
  Times follow rx_time tags if there are any, and count from the first sample if not.

file_format: 1
