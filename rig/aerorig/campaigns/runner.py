"""A campaign whose runs are handshakes."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path

from aerorig.analysis.result import HandshakeResult
from aerorig.bench.bench import Bench
from aerorig.campaigns import workers
from aerorig.campaigns.base import AnyCampaign
from aerorig.campaigns.budgets import best_case, budget_for
from aerorig.campaigns.comparison import compare
from aerorig.campaigns.file import CampaignFile
from aerorig.campaigns.journal import LATE_ATTEMPTS, Journal, Row
from aerorig.campaigns.matrix import Cell, spread
from aerorig.campaigns.summary import summarise
from aerorig.core.errors import ImpossibleError, UsageError
from aerorig.core.settings import unknown
from aerorig.core.user_files import TomlFile
from aerorig.evidence.keys import SigningKey
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.own_stack import with_bench_defaults
from aerorig.protocols.dtls.plan import make_plan
from aerorig.protocols.dtls.profile import Profile
from aerorig.report.campaign import write_campaign_report
from aerorig.report.campaign_rows import AXIS_PREFIX
from aerorig.report.tables import write_csv
from aerorig.scenarios import break_even


class Campaign(AnyCampaign):
    def __init__(
        self, file: CampaignFile, source: TomlFile, bench: Bench, seed: int, only: Mapping[str, str]
    ) -> None:
        """Check the whole matrix, so that a misspelt name stops it before the first run."""
        self.configurations = spread(file, source, bench.file.link, only)
        super().__init__(file, bench, len(self.configurations) * file.runs)
        links = dict(bench.file.link)
        for link in file.budgets.keys() - links.keys():
            raise source.error(f"budgets: {unknown('link', link, links)}", ("budgets", link))
        try:
            self._budgets = {link: budget_for(link, file.budgets) for link in links}
        except UsageError as error:
            raise source.error(error, ("budgets",)) from None
        profiles = {each.profile: each for each in self.configurations}
        for each in profiles.values():
            self._check(each)
        self._sealing = any(each.sealed for each in self.configurations)
        in_full = [_in_full(each) for each in self.configurations]
        self.manifest = self._describe(seed, profiles, in_full, sealing=self._sealing)

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(each.link.name for each in self.configurations))

    def _check(self, configuration: Cell) -> None:
        """What is well formed and can't work is no error here: its runs are listed as refused."""
        self.bench.meet_kits()
        file, profile = self.bench.file, configuration.profile
        try:
            with contextlib.suppress(ImpossibleError):
                agent = self.bench.certificate_agent
                make_plan(agent, with_bench_defaults(profile, file, agent), 0, file)
        except UsageError as error:
            raise configuration.grid.blame(error, configuration.axes) from None

    def _jobs(self, journal: Journal) -> Iterator[workers.Job]:
        """Run n of every configuration has the same seed, which pairs them for comparison."""
        by_profile: dict[Profile, list[Cell]] = {}
        for each in self.configurations:
            by_profile.setdefault(each.profile, []).append(each)
        for run in range(1, self.file.runs + 1):
            for each in itertools.chain(*by_profile.values()):
                if not journal.has(each.number, run):
                    configuration = Configuration(
                        each.link, each.profile, self.manifest.seed + run - 1
                    )
                    yield workers.Job(each.number, run, configuration, each.sealed)

    def _write(self, folder: Path, journal: Journal, key: SigningKey | None) -> list[Row]:
        axes = list(dict.fromkeys(name for each in self.configurations for name in each.axes))

        def head(each: Cell) -> Row:
            given = {AXIS_PREFIX + name: each.axes.get(name) for name in axes}
            return {"configuration": each.number, "label": each.notes.label, **given}

        rows = (
            head(each) | {"run": run} | row
            for each in self.configurations
            for run, row in journal.rows(each.number)
        )
        columns = [*head(self.configurations[0]), "run", *HandshakeResult.model_fields]
        columns += [LATE_ATTEMPTS]
        columns += break_even.COLUMNS if self._sealing else ()
        write_csv(folder / "runs.csv", columns, ([*map(row.get, columns)] for row in rows))
        summary = [head(each) | self._summarise(each, journal) for each in self.configurations]
        write_csv(folder / "summary.csv", list(summary[0]), ([*row.values()] for row in summary))
        signer = key.public.id if key else None
        write_campaign_report(folder / "report.html", self.manifest.model_dump(), summary, signer)
        return summary

    def _summarise(self, each: Cell, journal: Journal) -> Row:
        rows = (row for _, row in journal.rows(each.number))
        figures = summarise(rows, self._budgets[each.link.name], best_case(each.link))
        if self._sealing:
            rows = (row for _, row in journal.rows(each.number))
            figures |= break_even.summarise_break_even(rows, each.sealed)
        catalogue = self.bench.certificate_agent.catalogue
        with_thesis = self.file.compare_with == "hamel2023"
        return {
            "link": each.link.name,
            "protocol": each.profile.protocol,
            **each.link.presets,
            "overrides": ", ".join(f"{key} {value}" for key, value in each.link.overrides.items()),
            **each.link.noise,
            "security_name_waived": not each.profile.check_server_name,
            "gives_up": each.notes.gives_up,
            **figures,
            **compare(each, with_thesis, catalogue, figures, self.manifest.bench),
        }


def _in_full(configuration: Cell) -> Row:
    return {
        "link": configuration.link.as_logged,
        "profile": configuration.profile.model_dump(mode="json"),
        **({"sealed": configuration.sealed.model_dump()} if configuration.sealed else {}),
    }
