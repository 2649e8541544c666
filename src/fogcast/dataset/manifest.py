"""A dataset's `manifest.json`. Replacing it is what commits an import."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from fogcast.board import MAX_SIDE, TERRAINS, Layout
from fogcast.errors import FogcastError
from fogcast.files import read_json
from fogcast.validation import invalid

FORMAT_VERSION = 2
FileStem = Annotated[str, Field(pattern=r"^[0-9a-f]{8}(-[0-9]{1,9})?$")]
Model = TypeVar("Model", bound=BaseModel)


class BoardFacts(BaseModel):
    """What the board's table does not say. Format 1 has none of it."""

    model_config = ConfigDict(extra="forbid")

    rows: Annotated[int, Field(ge=1, le=MAX_SIDE)] | None = None
    cols: Annotated[int, Field(ge=1, le=MAX_SIDE)] | None = None
    layout: Layout = "odd-r"
    terrains: Annotated[tuple[str, ...], Field(max_length=127)] = TERRAINS

    @field_validator("terrains")
    @classmethod
    def _extends_the_usual(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if names[: len(TERRAINS)] != TERRAINS or len(set(names)) < len(names):
            raise ValueError(f"must begin {', '.join(TERRAINS)}, and repeat none")
        return names


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["fogcast-dataset"] = "fogcast-dataset"
    version: Annotated[int, Field(ge=1)] = FORMAT_VERSION
    written_by: str
    sources: list[str]
    scenario: dict[str, Any]  # `Scenario`, less its board
    board: BoardFacts = BoardFacts()
    recorded_sight: FileStem | None = None  # names a file in `sight/`
    recorded_rows: int | None = None  # in that file
    sight_table: FileStem | None = None  # names a file in `lines/`
    parts: list[FileStem]  # each names one file in each table's folder


def read_manifest(folder: Path, model: type[Model], what: str) -> Model:
    """The manifest of a dataset or of a saved model; one from a later release is refused before it is parsed."""
    path = folder / "manifest.json"
    if not path.is_file():
        raise FogcastError(
            f"{folder}: not a {what} (it has no manifest.json)" if folder.exists() else f"{folder}: no such {what}"
        )
    content = read_json(path)
    if not isinstance(content, dict) or content.get("format") != model.model_fields["format"].default:
        raise FogcastError(f"{path}: not the manifest of a {what}")
    version, newest = content.get("version"), model.model_fields["version"].default
    if isinstance(version, int) and version > newest:
        raise FogcastError(
            f"{path}: format version {version} is newer than this Fogcast reads ({newest}); upgrade Fogcast"
        )
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise invalid(error, path) from None
