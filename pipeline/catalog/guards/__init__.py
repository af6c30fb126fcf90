"""Why a load should wait for a person. To add a guard, write its class and list it here."""

from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards.base import Guard, GuardedLoad, Hold, LoaderHistory
from pipeline.catalog.guards.currency import CurrencyColumnGuard, CurrencyGuard
from pipeline.catalog.guards.identity import ForeignNameGuard, LostZerosGuard, RespelledIdGuard
from pipeline.catalog.guards.order import NewerFileGuard
from pipeline.catalog.guards.reading import ConstantGuard, EncodingGuard, UnitGuard
from pipeline.catalog.guards.shares import ChangeGuard, ClearGuard, DeleteGuard, MissingGuard, RenameGuard, ShiftGuard
from pipeline.catalog.guards.unit_column import UnitColumnGuard

# A review lists their holds in this order: a cause comes before what may follow from it.
GUARDS: tuple[type[Guard], ...] = (
    NewerFileGuard,
    EncodingGuard,
    ConstantGuard,
    UnitGuard,
    UnitColumnGuard,
    CurrencyGuard,
    CurrencyColumnGuard,
    ForeignNameGuard,
    RespelledIdGuard,
    LostZerosGuard,
    MissingGuard,
    DeleteGuard,
    ClearGuard,
    ShiftGuard,
    RenameGuard,
    ChangeGuard,
)


# These weigh a file against its loader's other files, and a file of corrections is none of them.
OF_SUPPLIERS: tuple[type[Guard], ...] = (NewerFileGuard, ForeignNameGuard, RespelledIdGuard)


def holds_in(changes: ChangeSet) -> list[Hold]:
    return [Hold(**fields) for fields in changes.summary.get("holds", [])]
