"""What a file is to become: first as proposed, then as a person has changed it."""

from dataclasses import dataclass, field

from pipeline.definitions.entity_types import PropertyType

# A column's target is one of these, `name`, or a property's slug. No slug holds a colon.
IGNORE, NEW = ":ignore", ":new"
SHARED, PARENT, STEM = "shared", "parent", "stem"


@dataclass
class ColumnPlan:
    """Where one column goes. `label`, `type` and `currency` describe a new property, and `unit` bare numbers too."""

    header: str
    target: str
    label: str = ""
    type: str = PropertyType.STRING
    unit: str = ""
    on_family: bool = False
    currency: str = ""
    adds_options: bool = False  # to a stored property's set


@dataclass
class FilePlan:
    """What a whole file is to become. With no `type_path`, the rows get a new type called `type_label`."""

    columns: list[ColumnPlan] = field(default_factory=list)
    type_path: str = ""
    type_label: str = ""
    id_columns: list[str] = field(default_factory=list)
    id_prefix: str = ""
    joins_on_barcode: bool = False
    duplicates: str = "error"
    on_row_error: str = "skipCell"  # so that a first load gets as far as its review
    variants: str = ""  # SHARED, PARENT, STEM or none
    family_column: str = ""
    id_cut: str = ""  # a key of CUTS
    decimal_separator: str = ""
    date_order: str = ""
    currency: str = ""  # the one to keep, of a column that has several
    file_currency: str = ""  # of prices that name none
    catalog_currency: str = ""  # of the stored properties for prices that have none yet
    rates: dict[str, str] = field(default_factory=dict)  # as typed, by the code of the file's currency
    empty_values: list[str] = field(default_factory=list)

    @property
    def family(self) -> str:
        """The column that names a row's family, if rows have one."""
        return self.family_column if self.variants in (SHARED, PARENT) else ""

    @property
    def cut(self) -> str:
        """How a row's id gives its family, if it does."""
        return self.id_cut if self.variants == STEM else ""

    @property
    def key_columns(self) -> list[str]:
        """The columns whose text is an id just as it stands."""
        whole_id = self.id_columns if len(self.id_columns) == 1 else []
        return [*whole_id, self.family] if self.family else [*whole_id]

    def header_for(self, target: str) -> str | None:
        return next((column.header for column in self.columns if column.target == target), None)
