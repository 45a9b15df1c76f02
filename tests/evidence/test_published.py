import csv

import pytest

from aerorig.core import shipped
from aerorig.evidence import published


def test_varner_s_supplement_gives_every_figure_of_the_paper():
    with (shipped.FIXTURES / "published/varner2025_costs.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        operation = row["operation"].rpartition("_")[2]  # Where the two disagree, the prose's.
        kind, _, unit = row["quantity"].split("_")
        column = {"time": "mean_us", "memory": "least_memory_kib", "least": "least_stack_kib"}[kind]
        value = published.partition_figure(column, row["suite"], operation)
        if row["relative_to"]:
            base = published.partition_figure(column, row["relative_to"], operation)
            value = 100 * (value / base - 1) if unit == "percent" else value - base
        assert round(value) == int(row["value"]), row
    assert len(rows) == 14


@pytest.mark.parametrize(
    ("table", "misprinted"),
    [
        (published.HAMEL, {("hqc128", "decaps"), ("Kyber768", "keygen")}),
        (published.FAROOQ_LINUX, set()),
    ],
)
def test_every_row_of_a_table_is_found_and_only_the_misprints_are_noted(bench, table, misprinted):
    found = {}
    for name in table.algorithms:
        algorithm = bench.certificate_agent.catalogue.find(name)
        others = ("encaps", "decaps") if algorithm.kind == "kex" else ("sign", "verify")
        found |= {(name, each): table.find(algorithm, each) for each in ("keygen", *others)}

    assert all(found.values())
    assert {key for key, each in found.items() if "implies" in str(each.notes)} == misprinted
