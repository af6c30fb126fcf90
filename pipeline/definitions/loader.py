"""A loader: what one kind of file means."""

from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from pipeline.definitions.adapter import Cell
from pipeline.definitions.base import Definition, FieldError, Invalid, Name, Text
from pipeline.definitions.entity_types import Label
from pipeline.definitions.preprocessor import Preprocessor
from pipeline.definitions.remote import FetchDefinition
from pipeline.definitions.rules import ConditionalColumn
from pipeline.definitions.source import Source
from pipeline.definitions.timing import Duration

Percent = Annotated[float, Field(ge=0)]
Priority = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]
PRIORITY_KEYS = ("priority", "propertyPriorities")


class LoadType(StrEnum):
    """What a loader loads."""

    ITEM = "ITEM"
    PROJECT_ITEM = "PROJECT_ITEM"
    ASSORTMENT = "ASSORTMENT"
    COLOR = "COLOR"
    CUSTOM_ENTITY = "CUSTOM_ENTITY"
    SIZE_RANGE_TEMPLATE = "SIZE_RANGE_TEMPLATE"


ROOTS = {
    LoadType.ITEM: "item",
    LoadType.COLOR: "color",
    LoadType.CUSTOM_ENTITY: "custom-entity",
    LoadType.SIZE_RANGE_TEMPLATE: "size-range-template",
}


class SplitValue(Definition):
    """The assortment that the rows with this value go into."""

    value: Name
    assortment_identifier: Name

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        """Also accept the shorter key `assortmentId`."""
        if isinstance(data, dict):
            data = {"assortmentIdentifier" if key == "assortmentId" else key: value for key, value in data.items()}
        return super()._check_keys(data)  # type: ignore[operator]


class AssortmentSplit(Definition):
    """Sends each row to an assortment by the value of one column."""

    field_to_split_on: Name
    values: list[SplitValue] = Field(min_length=1)


class Guards(Definition):
    """How much a load may change before it is held for review."""

    max_delete_percent: Percent = 50
    max_change_percent: dict[Name, Percent] = {}
    max_clear_percent: Percent = 50
    max_shift_percent: Percent = 50
    max_rename_percent: Percent = 50


class MissingValues(Definition):
    """What a loader states of an entity while its file lacks it."""

    values: dict[Name, Cell] = Field(min_length=1)


class LoaderDefinition(Definition):
    """How one kind of file is read, mapped and checked."""

    name: Label
    load_type: list[LoadType]
    federated_mappings: dict[Name, Text] = {}
    properties_to_remove: list[Name] = []
    conditional_columns: list[ConditionalColumn] = []
    source: Source = Field(default_factory=Source)
    adapter: Name | None = None
    preprocessor: Preprocessor | None = None
    on_row_error: Literal["stop", "skip", "skipCell"] = "stop"
    duplicates: Literal["error", "first", "last", "merge"] = "error"
    empty_cells: Literal["clear", "keep"] = "clear"
    id_prefix: Text = ""
    on_family: list[Name] = []
    workspace_identifier: Name | None = None
    assortment_split: AssortmentSplit | None = None
    partial_assortment_update: bool = False
    assortment_item_drop_field: Name | None = None
    priority: Priority = 0
    property_priorities: dict[Name, Priority] = {}
    match_on: list[Name] = []
    when_missing: Literal["keep", "delete"] | MissingValues = "keep"
    missing_files: int = Field(default=1, ge=1, le=1_000)
    guards: Guards = Field(default_factory=Guards)
    fetch: FetchDefinition | None = None
    expect_every: Duration | None = None

    @field_validator("when_missing", mode="before")
    @classmethod
    def _word_or_values(cls, given: Any) -> Any:
        """Judged here, since pydantic would list what is wrong with it as each of its forms."""
        if isinstance(given, MissingValues) or given in ("keep", "delete"):
            return given
        if not isinstance(given, dict):
            raise ValueError("Write keep, delete, or the values to state, as in {values: {stock: 0}}.")
        try:
            return MissingValues.parse(given)
        except Invalid as error:
            raise FieldError(error.problems[0].message, *error.problems[0].path) from None

    @field_validator("load_type", "match_on", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator("load_type")
    @classmethod
    def _allowed_combination(cls, types: list[LoadType]) -> list[LoadType]:
        chosen = set(types)
        has_one_root = len(chosen & set(ROOTS)) == 1
        if not has_one_root or (len(chosen) > 1 and LoadType.ITEM not in chosen):
            raise ValueError(
                "The load type is ITEM, optionally with PROJECT_ITEM and ASSORTMENT; "
                "or one of COLOR, CUSTOM_ENTITY and SIZE_RANGE_TEMPLATE alone."
            )
        return [kind for kind in LoadType if kind in chosen]

    @model_validator(mode="after")
    def _members_have_a_place_to_go(self) -> Self:
        if self.loads_projects and not self.loads_assortments and not self.workspace_identifier:
            raise FieldError("Name the project that the items go into.", "workspaceIdentifier")
        if self.assortment_split and not self.loads_assortments:
            raise FieldError("A split into assortments needs ASSORTMENT in the load type.", "assortmentSplit")
        return self

    @property
    def root(self) -> str:
        """The root of the entity types that this loader makes."""
        return ROOTS[self.load_type[0]]

    @property
    def loads_projects(self) -> bool:
        return LoadType.PROJECT_ITEM in self.load_type

    @property
    def loads_assortments(self) -> bool:
        return LoadType.ASSORTMENT in self.load_type
