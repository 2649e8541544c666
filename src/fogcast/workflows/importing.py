"""From outside files to a dataset."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fogcast.dataset import Dataset, Written, write_dataset
from fogcast.dataset.intake import Offered, same_scenario
from fogcast.dataset.splits import NamedSplit
from fogcast.dataset.writer import is_appended_to
from fogcast.errors import FogcastError
from fogcast.files import decoding, refuse_foreign
from fogcast.formats.aagws.raw import Filters
from fogcast.formats.detect import Opener, find_sources
from fogcast.formats.source import Dropped, Source
from fogcast.game import Scenario
from fogcast.game.audit import Audit
from fogcast.progress import track, working
from fogcast.records import scenario_record
from fogcast.sources import load_scenario

SHOWN = 10  # ids or reasons, where a list could be long


@dataclass
class ImportReport:
    format: str = ""
    written: Written = field(default_factory=Written)
    mended: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)  # by the filter that a game failed first
    skipped: list[str] = field(default_factory=list)  # one message for each bad game or file
    gaps: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)  # the scenario's rules that the games break, by piece

    def lines(self, out: Path) -> list[str]:
        added, doubles = self.written.added, self.written.doubles
        lines = [f"Imported {added} game{'s' * (added != 1)} from {self.format} into {out}"]
        if doubles:
            lines.append(f"{doubles} {'was' if doubles == 1 else 'were'} there already.")
        sections = {
            "Read and mended": _counted(self.mended),
            "Dropped by the filters": _counted(self.dropped),
            "Gaps between the files": self.gaps,
            "Against the scenario's rules, but imported as recorded": self.broken,
            "Notes": list(dict.fromkeys(self.notes)),
            f"Skipped {len(self.skipped)}": self.skipped,
        }
        for title, entries in sections.items():
            if entries:
                lines += [f"{title}:", *(f"  {entry}" for entry in entries)]
        return lines

    def failure(self) -> FogcastError:
        reasons = [*self.skipped[:SHOWN], *(f"{count} dropped: {reason}" for reason, count in self.dropped.items())]
        reasons += dict.fromkeys(self.notes)
        return FogcastError("\n  ".join(["no game could be imported, so nothing was written", *reasons]))


def _counted(counts: Counter[str]) -> list[str]:
    return [f"{count:>6}  {what}" for what, count in counts.most_common()]


def unmatched_note(ids: Sequence[str]) -> str:
    """Empty if there are none."""
    more = f" and {len(ids) - SHOWN:,} more" if len(ids) > SHOWN else ""
    return f"The split names ids that match no game: {', '.join(map(repr, ids[:SHOWN]))}{more}." if ids else ""


def import_games(
    paths: Sequence[Path],
    out: Path,
    board: Path | None = None,
    scenario: Path | None = None,
    splits: Mapping[str, str] | None = None,
    append: bool = False,
    seed: int = 0,
    filters: Filters | None = None,
    encoding: str | None = None,
) -> ImportReport:
    """A game or a file that cannot be read is skipped and reported; the dataset changes all at once or not at all."""
    report = ImportReport()
    try:
        with decoding(encoding) as encodings:
            existing = Dataset(out).scenario if is_appended_to(out, append) else None
            given = existing if scenario is None else _given_scenario(scenario)
            if board:
                refuse_foreign(board)
            with working("Reading"):
                found = find_sources(paths, board, given, filters)
                report.skipped += found.unread
                sources = _opened(found.openers, report)
                first = next(sources, None)
            if first is None:
                raise _NoGames
            report.format = first.format
            games = _games(itertools.chain([first], sources), first.scenario, report)
            report.written = write_dataset(out, first.scenario, games, first.format, splits, seed, append)
    except _NoGames:
        report.notes += encodings
        raise report.failure() from None
    report.notes += encodings
    if existing and isinstance(given, Scenario) and (differing := _differences(existing, given)):
        report.notes.append(f"The dataset keeps its own {', '.join(differing)}, which {scenario} has otherwise.")
    _account_for(report, splits)
    return report


class _NoGames(Exception):
    """The report says why."""


def _given_scenario(path: Path) -> Scenario | Path:
    """Miaosuan's own file stays a path, since it needs its map."""
    refuse_foreign(path)
    return path if path.suffix.lower() == ".json" else load_scenario(path)


def _differences(first: Scenario, second: Scenario) -> list[str]:
    """The settings in which two scenarios differ, though their games may share a dataset."""
    records = [scenario_record(scenario) for scenario in (first, second)]
    for record in records:
        listed = (piece for piece in record["pieces"] if piece["listed"])
        record["pieces"] = {(piece["side"], piece["name"]): piece for piece in listed}
    return [key for key in records[0] if key != "name" and records[0][key] != records[1][key]]


def _opened(openers: Iterable[Opener], report: ImportReport) -> Iterator[Source]:
    for open_source in openers:
        try:
            source = open_source()
        except FogcastError as error:
            report.skipped.append(str(error))
        else:
            yield source


def _games(sources: Iterable[Source], scenario: Scenario, report: ImportReport) -> Iterator[Offered]:
    audit, count = Audit(), 0
    for source in sources:
        if not same_scenario(source.scenario, scenario):
            report.skipped += [f"{label}: of another scenario than the first game" for label in source.readers]
            continue
        for read in track(source.readers.values(), "Importing"):
            try:
                offered = read()
            except Dropped as reason:
                report.dropped[str(reason)] += 1
            except FogcastError as error:
                report.skipped.append(str(error))
            else:
                game, its_scenario = offered if isinstance(offered, tuple) else (offered, source.scenario)
                audit.add(its_scenario, game)
                count += 1
                yield game, its_scenario
        report.mended += source.mended
        report.gaps += source.gaps
        report.notes += source.notes
    if not count:
        raise _NoGames
    report.broken = audit.lines()


def _account_for(report: ImportReport, splits: Mapping[str, str] | None) -> None:
    """Add what the writer did with ids and splits."""
    written = report.written
    advice = "to keep both, give this one another id or file name, or import the two at once"
    report.skipped += [f"{game}: the dataset has a different game with this id; {advice}" for game in written.clashes]
    report.skipped += written.refused
    for new, shared in written.renamed.items():
        report.notes.append(f"Different games have the id {shared!r}, so the later is now {new!r}.")
    if written.unlisted:
        fate = f"went to `{splits.others}`" if isinstance(splits, NamedSplit) else "were dealt by the seeded split"
        report.notes.append(f"{written.unlisted} were not in the split file, and {fate}.")
    if written.unmatched:
        report.notes.append(unmatched_note(written.unmatched))
