"""The Python API. Users reach its names through `aerorig` itself."""
