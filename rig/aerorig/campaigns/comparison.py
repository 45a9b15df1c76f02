"""Sets a configuration beside a published figure, and beside the time that its bytes alone need."""

from aerorig.campaigns.journal import Row
from aerorig.campaigns.matrix import Cell
from aerorig.evidence import published
from aerorig.targets.catalogue import Catalogue


def compare(
    configuration: Cell, with_thesis: bool, catalogue: Catalogue, mean_bytes: float | None
) -> Row:
    notes, link, profile = configuration.notes, configuration.link, configuration.profile
    rate = getattr(link, "rate", None)
    one_rate = not getattr(link, "rate_to_aircraft", None)
    columns: Row = {
        "serialisation_s": None,
        "published_by": notes.published_by,
        "published_s": notes.published_s,
        "published_bytes": None,
        "published_memory": notes.published_memory,
    }
    if mean_bytes and isinstance(rate, int) and one_rate:
        columns["serialisation_s"] = round(8 * mean_bytes / rate, 6)
    if with_thesis and not notes.published_by:
        row = published.thesis_handshake(catalogue, profile.kex, profile.cert)
        if row and (column := f"{link.name}_total_s") in row:
            columns["published_by"] = "Hamel 2023" + ("" if row[column] else ", where it failed")
            if row[column]:
                columns["published_s"] = float(row[column])
                columns["published_bytes"] = int(row["total_bytes"])
    return columns
