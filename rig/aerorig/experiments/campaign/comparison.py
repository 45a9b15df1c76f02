"""Sets a configuration beside a published figure, and beside the time that its bytes alone need."""

from aerorig.experiments import published
from aerorig.experiments.campaign.journal import Row
from aerorig.experiments.campaign.matrix import Configuration
from aerorig.targets.catalogue import Catalogue


def compare(
    configuration: Configuration, with_thesis: bool, catalogue: Catalogue, mean_bytes: float | None
) -> Row:
    notes, link, profile = configuration.notes, configuration.link, configuration.profile
    fixed_rate = isinstance(link.rate, int) and not getattr(link, "rate_to_aircraft", None)
    columns: Row = {
        "serialisation_s": None,
        "published_by": notes.published_by,
        "published_s": notes.published_s,
        "published_bytes": None,
        "published_memory": notes.published_memory,
    }
    if mean_bytes and fixed_rate:
        columns["serialisation_s"] = round(8 * mean_bytes / int(link.rate), 6)
    if with_thesis and not notes.published_by:
        row = published.thesis_handshake(catalogue, profile.kex, profile.cert)
        if row and (column := f"{link.name}_total_s") in row:
            columns["published_by"] = "Hamel 2023" + ("" if row[column] else ", where it failed")
            if row[column]:
                columns["published_s"] = float(row[column])
                columns["published_bytes"] = int(row["total_bytes"])
    return columns
