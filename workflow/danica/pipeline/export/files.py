"""Writes what the export files are owed: one file of new seeds, and one of withdrawals.

If an export dies before it has recorded them, the next one sees which of its files exist.
"""

import json
import os
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from danica.analysis.country.profile import load_rules
from danica.clock import file_stamp, now
from danica.errors import DanicaError
from danica.files.output import numbered, remove_dead_drafts, write_numbered
from danica.model.deliveries import FILES, Delivery, DeliveryChange, Holding
from danica.model.sites import Site
from danica.pipeline.export.deliveries import (
    backlog,
    bring_sites_up_to_date,
    clear_marks,
    mark_late_seeds,
    note_pending,
    note_use,
    plans_of,
    record,
)
from danica.pipeline.export.formats import FORMATS, ExportContents
from danica.pipeline.export.plans import DeliveryPlan, scope_of
from danica.store.store import Store
from danica.urls.scopes import wider_scopes

_LEASE = "export"
_PLAIN = "webdanica"


class Export(NamedTuple):
    file: Path | None
    seeds: int
    withdrawal_file: Path | None
    withdrawn: int


class _Outlet(NamedTuple):
    """A file of seeds to write, and where its withdrawals go."""

    path: Path
    withdrawal_path: Path
    form: str
    entries: list[tuple[Site, Holding]]
    remark: str = ": "


def export_seeds(
    store: Store,
    output: Path,
    *,
    list_all: bool = False,
    form: str = _PLAIN,
    only: Container[str] | None = None,
) -> Export:
    """`output` is the file to write, or the folder to write Webdanica's file name in.

    With `only`, all other sites stay owed. The changes in a list also go to the folder of the
    automatic exports, if there is one, as no run will write them again.
    """
    country = load_rules(store.settings.profile_location).country
    output = output.absolute()
    destination = FORMATS[form].destination
    bring_sites_up_to_date(store)
    with store.states.holding(_LEASE) as unrecorded_files:
        if unrecorded_files:
            _recover(store, *json.loads(unrecorded_files))
        note_use(store, destination)
        plans = [p for p in backlog(store, destination) if only is None or p.site.site in only]
        news = [(plan.site, holding) for plan in plans for holding in _to_write(plan)]
        news.sort(key=lambda entry: entry[1].url)
        earlier = list(_exported_before(store, destination, plans)) if list_all else []
        earlier = [entry for entry in earlier if only is None or entry[0].site in only]
        entries = sorted(news + earlier, key=lambda entry: entry[1].url)
        withdrawn = sorted({url for plan in plans for url in _withdrawn_urls(plan)})
        name = f"{country.file_name}-{file_stamp(now())}"
        again = f" of which {len(earlier)} were previously exported :" if list_all else ": "
        outlets = [_Outlet(*_paths(output, name, form), form, entries, again)]
        if destination == FILES and (folder := _export_folder(store, output)):
            copy = _Outlet(*_paths(folder, name, _PLAIN), _PLAIN, news)
            outlets += [copy] if copy.path != outlets[0].path else []
        if entries:
            _make_room(outlets[0].path)
        if entries or withdrawn:
            last = outlets[-1]  # the changes have gone out only when its files exist
            names = [last.path if last.entries else "", last.withdrawal_path if withdrawn else ""]
            store.states.save(_LEASE, json.dumps([*map(str, names), destination]))
            note_pending(store, plans)
        file, withdrawal_file = _write(store, outlets, withdrawn, country.term)
        record(store, plans)
        clear_marks(store, plans)
        mark_late_seeds(store)
        if entries or withdrawn:
            store.states.save(_LEASE, None)
    return Export(file, len(entries), withdrawal_file, len(withdrawn))


def _export_folder(store: Store, output: Path) -> Path | None:
    """The folder of the automatic exports, spelt as `output` if that is the same."""
    if not (name := store.settings.automatic.export_folder):
        return None
    (folder := store.settings.path(name)).mkdir(parents=True, exist_ok=True)
    return output if output.is_dir() and output.samefile(folder) else folder


def _write(
    store: Store, outlets: list[_Outlet], withdrawn: list[str], term: str
) -> tuple[Path | None, Path | None]:
    """Writes the files that have something to hold, and returns those of the first outlet."""
    written: dict[Path, Path] = {}
    for path, withdrawal_path, form, entries, remark in outlets:
        if withdrawn and withdrawal_path not in written:
            heading = f"#The {len(withdrawn)} exported seeds that are no longer to be collected: "
            written[withdrawal_path] = write_numbered(withdrawal_path, [heading, *withdrawn])
        if entries:
            heading = f"#The {len(entries)} {term} seeds exported{remark}"
            lines = FORMATS[form].lines(ExportContents(store, heading, entries))
            written[path] = write_numbered(path, lines)
    return written.get(outlets[0].path), written.get(outlets[0].withdrawal_path)


def _to_write(plan: DeliveryPlan) -> list[Holding]:
    """The new seeds. A crawler's file also repeats a seed whose exclusions have changed."""
    if plan.delivery.destination == FILES:
        return plan.news
    changed = (holding for holding in reversed(plan.change.added) if holding.excluded)
    return list({scope_of(holding): holding for holding in (*changed, *plan.news)}.values())


def _withdrawn_urls(plan: DeliveryPlan) -> set[str]:
    """A URL that is still a seed, of a narrower scope, is exported again and not withdrawn."""
    if not plan.change.removed:
        return set()
    return {holding.url for holding in plan.losses} - {holding.url for holding in plan.outcome}


def _exported_before(
    store: Store, destination: str, owed: list[DeliveryPlan]
) -> Iterator[tuple[Site, Holding]]:
    """One seed for each scope that an earlier export has held, and that is still danica."""
    planned = {plan.site.site: plan for plan in owed}
    for plan in plans_of(store, store.deliveries.concerned_sites(), destination):
        plan = planned.get(plan.site.site, plan)
        held = {scope_of(holding): holding for holding in reversed(plan.outcome)}
        barred = plan.site.barred
        new = set(map(scope_of, _to_write(plan)))
        for scope, holding in held.items():
            nearest = next((s for s in wider_scopes(scope) if s in held or s in barred), None)
            if scope not in new and nearest not in held:
                yield plan.site, holding


def _recover(store: Store, file: str, withdrawal_file: str, destination: str = FILES) -> None:
    """Records the part of an interrupted export's changes that its files show to have gone out."""
    has_file, has_withdrawals = _is_written(file), _is_written(withdrawal_file)
    plans = []
    for plan in backlog(store, destination):
        if pending := plan.delivery.pending:
            if not (has_file if file else has_withdrawals):
                pending = _withdrawing_part(plan.delivery) if has_withdrawals else DeliveryChange()
            plans.append(plan._replace(change=pending))
    record(store, plans)
    store.states.save(_LEASE, None)


def _withdrawing_part(delivery: Delivery) -> DeliveryChange:
    """What the withdrawals alone have made of the pending change.

    A crawler learns of new exclusions from its own file, so those stay owed to it.
    """
    successors = {holding.url: holding for holding in delivery.pending.added}
    added, removed = [], []
    for old in delivery.pending.removed:
        if not (new := successors.get(old.url)):
            removed.append(old)
        elif delivery.destination == FILES and old.scope in (None, new.scope):
            removed.append(old)
            added.append(new._replace(excluded=tuple(sorted({*old.excluded, *new.excluded}))))
    return DeliveryChange(tuple(added), tuple(removed))


def _is_written(name: str) -> bool:
    """Whether an interrupted export's file exists. Its drafts, or an empty file, are removed."""
    if name:
        remove_dead_drafts(Path(name).parent)
        _remove_if_empty(Path(name))
    return bool(name) and Path(name).is_file()


def _paths(output: Path, name: str, form: str) -> tuple[Path, Path]:
    if not output.is_dir():
        names = numbered(Path(f"{output}.withdrawn.txt"))
        return output, next(path for path in names if not os.path.lexists(path))
    return output / f"export-{name}.{FORMATS[form].ending}", output / f"withdrawn-{name}.log"


def _remove_if_empty(path: Path) -> None:
    if path.is_file() and not path.stat().st_size:
        path.unlink()


def _make_room(path: Path) -> None:
    _remove_if_empty(path)
    if path.exists():
        raise DanicaError(f"{path} exists, and an export never replaces a file; name another")
