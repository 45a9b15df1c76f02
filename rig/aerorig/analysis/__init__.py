"""From events to results, checks and statistics. Nothing here does I/O."""
