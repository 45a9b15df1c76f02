id: aeromodem_transmitter
label: Aeromodem Transmitter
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
- id: rms
  label: RMS Amplitude
  dtype: real
  default: '0.5'

inputs:
- {domain: message, id: bursts}

outputs:
- {domain: stream, dtype: complex}

templates:
  imports: import aeromodem.blocks
  make: aeromodem.blocks.Transmitter('${waveform}', ${sample_rate_hz}, ${rms})

documentation: |-
  Sends each PDU as one burst, and nothing between bursts. The data is an AVLC frame with its FCS,
  or an HFDL PDU. The metadata may hold frame_lengths, bit_rate, slots and tx_time.
  A burst's first sample is tagged packet_len, which a USRP sink takes as its length tag.

file_format: 1
