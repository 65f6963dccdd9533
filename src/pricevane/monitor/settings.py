"""The project's folder and its settings file."""

import difflib
import hashlib
import json
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from pricevane.errors import InputError
from pricevane.monitor.environment import Variable
from pricevane.monitor.notifications import NotificationSettings
from pricevane.monitor.sources import FilesSource, Source, file_digest, would_find

FILE_NAME = "pricevane.toml"
Folder = str | os.PathLike[str]


def _check_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("give the name of a time zone, such as Africa/Kampala") from None
    return name


def is_url(text: str) -> bool:
    """Or an attempt at one, which must not become the name of a file. C:/ begins a path."""
    return bool(re.search(r"(?i)://|^\W*\w[\w+]+:|^\W*postgres\w*//|:[^/\\].*@|\b(password|pwd|host|dbname)\s*=", text))


def _check_store(text: str) -> str:
    if is_url(text) and (":" in text.split("://")[-1].rpartition("@")[0] or "password" in text.lower()):
        raise ValueError("a password belongs in an environment variable: put the URL in one, and name it in store_env")
    return text


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, hide_input_in_errors=True)


class Reading(_Section):
    """How to read one source's files, where they leave a doubt."""

    layout: str | None = None
    column: dict[str, str] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    encoding: str | None = None


class Settings(_Section):
    timezone: Annotated[str, AfterValidator(_check_zone)] = "UTC"
    horizon: Annotated[int, Field(ge=1, le=36)] = 6
    model: str = "auto"
    tune: bool = False
    max_age: Annotated[int, Field(ge=0, le=100_000)] | None = None
    covariate_lag: Annotated[int, Field(ge=0, le=3660)] = 0
    holidays: str | None = None
    official_lag: Annotated[int, Field(ge=0, le=180)] | None = None
    basket: str | None = None
    aliases: str | None = None
    corrections: str | None = None
    store: Annotated[str, Field(min_length=1), AfterValidator(_check_store)] = "pricevane.db"
    store_env: Variable | None = None
    sources: Annotated[list[Source], Field(min_length=1)]
    reading: dict[str, Reading] = {}
    notifications: NotificationSettings = NotificationSettings()

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [source.name for source in self.sources]
        for number, name in enumerate(names):
            if name in names[:number]:
                raise ValueError(f'sources[{number + 1}].name: "{name}" is taken. Give each source its own name')
        for name in self.reading.keys() - names:
            raise ValueError(f"reading.{name}: no source has this name. Choose one of: {', '.join(names)}")
        for source in self.sources:
            if source.name in self.reading and source.holds == "covariates":
                raise ValueError(f"reading.{source.name}: covariates take none of these. Mend the file instead")
            if source.holds in ("posts", "articles") and self.reading.get(source.name, Reading()).layout:
                raise ValueError(f"reading.{source.name}.layout: only prices and a CPI take one. Use column instead")
        if {"store", "store_env"} <= self.model_fields_set:
            raise ValueError("store_env: store is set too. Leave out one of the two")
        return self


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: Settings

    @classmethod
    def open(cls, folder: Folder) -> "Project":
        path = Path(folder).expanduser().resolve() / FILE_NAME
        try:
            text = path.read_text("utf-8-sig")
        except FileNotFoundError:
            raise InputError(f"{folder} has no {FILE_NAME}. Make one: pricevane init {folder} --prices FILE") from None
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Give the project's folder.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8. Save it as UTF-8.") from None
        return cls(path.parent, parse_settings(text, str(path)))

    @property
    def bulletin(self) -> Path:
        return self.folder / "report.html"

    @property
    def scratch(self) -> Path:
        """Belongs to the run that holds the lock."""
        return self.folder / ".pricevane-scratch"

    def file(self, key: Literal["basket", "aliases", "corrections"]) -> Path | None:
        """The file that a setting names."""
        name = getattr(self.settings, key)
        return None if name is None else self._existing(key, name)

    def _existing(self, key: str, name: str) -> Path:
        if not (path := self.folder / Path(name).expanduser()).is_file():
            raise InputError(f'{FILE_NAME}, {key}: "{name}" is not a file. A path starts from {self.folder}.')
        return path

    @property
    def side_files(self) -> set[Path]:
        """Every file that a setting names."""
        settings = self.settings
        names = [settings.basket, settings.aliases, settings.corrections]
        names += [each.layout for each in settings.reading.values()]
        return {(self.folder / Path(name).expanduser()).resolve() for name in names if name}

    def options(self, source: Source) -> dict[str, Any]:
        """The reader's keyword arguments for a source."""
        options = self.settings.reading.get(source.name, Reading()).model_dump(exclude_none=True)
        if "layout" in options:
            options["layout"] = self._existing(f"reading.{source.name}.layout", options["layout"])
        return options

    def require_unread(self, out: str) -> None:
        """An export must neither overwrite a source's file, nor be taken for one by the next run."""
        for source in self.settings.sources:
            if isinstance(source, FilesSource) and would_find(source, Path(out), self.folder):
                raise InputError(
                    f'--out is "{out}", where the source "{source.name}" reads its files. Write elsewhere.'
                )


def parse_settings(text: str, name: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        fix = "Text goes in quotation marks, and a Windows path in single ones."
        message = f"{name} is not valid TOML: {error}. {fix}"
    except ValidationError as error:
        message = "\n".join(f"{name}, {_mistake(each)}." for each in error.errors())
    raise InputError(message)  # unchained, since those errors hold the file's text


def _mistake(error: Mapping[str, Any]) -> str:
    """The key and the fix. Never the value, which may be a secret pasted in by mistake."""
    place, kind = list(error["loc"]), error["type"]
    if place[:1] == ["sources"]:
        del place[2:3]  # pydantic puts the source's kind here
    message: str = error["msg"].removeprefix("Value error, ")
    if kind.startswith("union_tag"):
        place.append("kind")
        kinds = error["ctx"].get("expected_tags")
        message = f"choose one of {kinds}" if kinds else 'missing. Add a line such as kind = "files"'
    elif kind == "missing":
        message = "missing. Add it"
    elif kind == "extra_forbidden" and len(place) > 1 and place[-1] in Settings.model_fields:
        message = "no such setting here. Move it to the top of the file, above the first [section]"
    elif kind == "extra_forbidden":
        near = difflib.get_close_matches(place[-1], _every_key(), n=1)
        guess = near and near[0] != place[-1]
        message = "no such setting here. " + (
            f"Write {near[0]}, if that is meant" if guess else "See docs/reference/monitor.md"
        )
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).removeprefix(".")
    return f"{key}: {message}" if key else message


def _every_key() -> list[str]:
    schema = Settings.model_json_schema()
    return [key for each in (schema, *schema["$defs"].values()) for key in each.get("properties", ())]


def fingerprint(*parts: object) -> str:
    """Equal for equal values. A path stands for its file's content."""

    def plain(value: object) -> object:
        if isinstance(value, Path):
            return file_digest(value)
        return value.model_dump(mode="json", exclude_defaults=True) if isinstance(value, BaseModel) else str(value)

    return hashlib.sha256(json.dumps(parts, default=plain, sort_keys=True).encode()).hexdigest()
