"""Typed settings: the defaults in `conf/danica.toml`, overridden by the home's own file."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from danica.errors import DanicaError
from danica.files.text import decode
from danica.model.captures import is_remote, public_name

CONF = Path(__file__).parent / "conf"
FILE_NAME = "danica.toml"

AUTO = "auto"
Switch = Literal[True, False, "auto"]


@dataclass(frozen=True)
class StoreSettings:
    archive: str
    lease_seconds: float
    hbase: str
    phoenix: str
    phoenix_user: str
    phoenix_password: str
    phoenix_kerberos: bool
    phoenix_ca_file: str
    table_prefix: str
    timeout_seconds: float
    reconnect_seconds: float


@dataclass(frozen=True)
class SeedSettings:
    protocols: list[str]
    ignored_suffixes: list[str]
    reject_own_tld: bool
    shorteners: list[str]


@dataclass(frozen=True)
class CrawlSettings:
    contact: str
    proxy: str
    allow_private: list[str]
    verify_tls: Switch
    delay: float
    connections: int
    connections_per_address: int
    connect_timeout: float
    idle_timeout: float
    response_timeout: float
    max_body_bytes: int
    max_redirects: int
    retries: int
    canary_host: str


@dataclass(frozen=True)
class JobSettings:
    at_once: int
    max_fetches: int
    max_bytes: int
    max_hours: float
    may_ignore_robots: bool
    archives: list[str]


@dataclass(frozen=True)
class BrowserSettings:
    program: str
    sandbox: bool
    tabs: int
    for_empty_pages: Switch
    pictures: bool


@dataclass(frozen=True)
class HarvestSettings:
    further_pages: int
    max_fetches: int
    max_bytes: int
    max_seconds: float
    retry_hours: list[float]
    recheck_days: float
    via: str
    template: str
    schedule: str
    prefix: str
    job_max_bytes: int
    job_max_objects: int
    job_obeys_robots: bool
    max_jobs: int
    deadline_minutes: float
    archives: list[str]
    log_folder: str
    log_pattern: str
    old_logs: str

    @property
    def is_by_nas(self) -> bool:
        if self.via not in ("crawler", "netarchivesuite"):
            raise DanicaError('[harvest] via must be "crawler" or "netarchivesuite"')
        return self.via == "netarchivesuite"


@dataclass(frozen=True)
class AnalysisSettings:
    profile: str
    word_lists: str
    geoip: str
    workers: int
    engine: str


@dataclass(frozen=True)
class SparkSettings:
    master: str
    properties: list[str]
    parts: str
    start_seconds: float


@dataclass(frozen=True)
class DiscoverySettings:
    common_crawl: str
    min_graph_share: float


@dataclass(frozen=True)
class HealthSettings:
    min_free_megabytes: int
    max_waiting_hours: float
    max_stalled_minutes: float


@dataclass(frozen=True)
class MailSettings:
    admin: str
    sender: str
    host: str
    port: int
    subject_tag: str


@dataclass(frozen=True)
class NasSettings:
    settings_file: str
    database: str
    user: str
    password: str
    derby_jar: str
    timeout_seconds: float
    suffix_list: str
    tlds: list[str]
    max_trap_size: int


@dataclass(frozen=True)
class TrialNasSettings:
    settings_file: str
    database: str
    user: str
    password: str
    suffix_list: str
    tlds: list[str]


@dataclass(frozen=True)
class AutomaticSettings:
    export_folder: str
    nas_import: bool
    nas_traps: bool
    nas_pull: bool


@dataclass(frozen=True)
class LinkedDataSettings:
    depth: int
    max_fetches: int
    max_bytes: int
    max_seconds: float
    ignored_endings: list[str]
    outside_links: bool
    open_graph: bool
    max_parse_bytes: int
    max_parse_seconds: float


@dataclass(frozen=True)
class Settings:
    home: Path
    store: StoreSettings
    seeds: SeedSettings
    crawl: CrawlSettings
    crawl_jobs: JobSettings
    browser: BrowserSettings
    harvest: HarvestSettings
    analysis: AnalysisSettings
    discovery: DiscoverySettings
    health: HealthSettings
    mail: MailSettings
    spark: SparkSettings
    nas: NasSettings
    trial_nas: TrialNasSettings
    automatic: AutomaticSettings
    linkeddata: LinkedDataSettings

    def path(self, name: str) -> Path:
        """A path from the settings, where a relative one starts at the home."""
        if is_remote(name):
            raise DanicaError(f"{public_name(name)} is a URL, and this setting takes a local path")
        return self.home / Path(name).expanduser()

    @cached_property
    def profile_location(self) -> str:
        """A folder of the user's own, or else the name of a bundled profile."""
        location = self._location(self.analysis.profile)
        return location if is_remote(location) or Path(location).is_dir() else self.analysis.profile

    @cached_property
    def word_lists_location(self) -> str:
        return self.analysis.word_lists and self._location(self.analysis.word_lists)

    @cached_property
    def geoip_location(self) -> str:
        return self.analysis.geoip and self._location(self.analysis.geoip)

    def changed(self, section: str, **values: object) -> "Settings":
        """With those of `values` that are given, as command-line options are."""
        given = {key: value for key, value in values.items() if value is not None}
        return replace(self, **{section: replace(getattr(self, section), **given)})

    def _location(self, name: str) -> str:
        return name if is_remote(name) else str(self.path(name).absolute())


_SECTIONS = {name: kind for name, kind in Settings.__annotations__.items() if name != "home"}


def load_settings(home: Path, own_file: Path | None = None) -> Settings:
    values = tomllib.loads((CONF / FILE_NAME).read_text("utf-8"))
    own_file = own_file or home / FILE_NAME
    if own_file.exists():
        _override(values, own_file)
    return Settings(home, **{name: kind(**values[name]) for name, kind in _SECTIONS.items()})


def read_toml(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    # TOML is UTF-8. Finding another charset takes longer than a light command does.
    with suppress(ValueError):
        return tomllib.loads(content.decode("utf-8-sig"))
    try:
        return tomllib.loads(decode(content))
    except tomllib.TOMLDecodeError as error:
        raise DanicaError(f"{path}: {error}") from None


def _override(values: dict[str, Any], path: Path) -> None:
    from danica.files.toml import check_names, convert

    own = read_toml(path)
    try:
        check_names(values | own, _SECTIONS)
        for name, table in own.items():
            values[name] = values[name] | table if isinstance(table, dict) else table
            convert(values[name], _SECTIONS[name], name, signed=False)
    except ValueError as error:
        raise DanicaError(f"{path}: {error}") from None
