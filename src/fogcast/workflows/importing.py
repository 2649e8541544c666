"""From outside files to a dataset."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fogcast.dataset import Dataset, Written, write_dataset
from fogcast.errors import FogcastError
from fogcast.files import refuse_existing
from fogcast.formats.aagws.raw import Filters
from fogcast.formats.detect import open_sources
from fogcast.formats.source import Dropped, Source
from fogcast.game import Game, Scenario
from fogcast.progress import track, working
from fogcast.sources import load_scenario


@dataclass
class ImportReport:
    format: str = ""
    written: Written = field(default_factory=Written)
    mended: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)  # by the filter that a game failed first
    skipped: list[str] = field(default_factory=list)  # one message a bad game
    gaps: list[str] = field(default_factory=list)


def import_games(
    paths: Sequence[Path],
    out: Path,
    board: Path | None = None,
    scenario: Path | None = None,
    splits: Mapping[str, str] | None = None,
    append: bool = False,
    seed: int = 0,
    filters: Filters | None = None,
) -> ImportReport:
    """A game that cannot be read is skipped and reported; the dataset changes all at once or not at all."""
    given: Scenario | Path | None = scenario
    if scenario and scenario.suffix.lower() != ".json":
        given = load_scenario(scenario)
    if append and (out / "manifest.json").exists():
        given = given or Dataset(out).scenario
    else:
        refuse_existing(out, "choose another name, or pass --append to add games to a dataset")
    sources = open_sources(paths, board, given, filters)
    with working("Reading"):
        first = next(sources)
    report = ImportReport(first.format)
    games = _games(itertools.chain([first], sources), first.scenario, report)
    report.written = write_dataset(out, first.scenario, games, first.format, splits, seed, append)
    report.skipped += [f"{game}: the dataset has a different game with this id" for game in report.written.clashes]
    return report


def _games(sources: Iterator[Source], scenario: Scenario, report: ImportReport) -> Iterator[Game | tuple[Game, Scenario]]:
    count = 0
    for source in sources:
        if source.scenario.fingerprint != scenario.fingerprint:
            report.skipped += [f"{game}: of another scenario than the first game" for game in source.readers]
            continue
        for read in track(source.readers.values(), "Importing"):
            try:
                game = read()
            except Dropped as reason:
                report.dropped[str(reason)] += 1
            except FogcastError as error:
                report.skipped.append(str(error))
            else:
                count += 1
                yield game
        report.mended += source.mended
        report.gaps += source.gaps
    if not count:
        reasons = report.skipped[:10] + [f"{number} dropped: {reason}" for reason, number in report.dropped.items()]
        raise FogcastError("\n  ".join(["no game could be imported, so nothing was written", *reasons]))
