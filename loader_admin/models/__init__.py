"""The database's tables."""

from loader_admin.models.downloads import Download
from loader_admin.models.feeds import Feed, FeedVersion
from loader_admin.models.processes import Chunk, LoaderProcess, PreprocessorCall, Status
from loader_admin.models.records import (
    CatalogRevision,
    DeletedRecord,
    KeptRecord,
    Link,
    MemberRemoval,
    Record,
    RecordBlock,
    RecordCount,
    RecordWords,
    SavedView,
)
from loader_admin.models.rules import (
    Adapter,
    AdapterVersion,
    ConfigVersion,
    ExportVersion,
    LoaderConfig,
    Lookup,
    LookupVersion,
    Recipient,
    RecipientVersion,
    Rules,
    SavedExport,
    Version,
    Versioned,
)
from loader_admin.models.schema import Assortment, EntityType, Option, OptionSet, Project, Property
from loader_admin.models.timers import Expectation, Housekeeping, Schedule
from loader_admin.models.tokens import ApiToken
from loader_admin.models.transfers import (
    Delivery,
    Fetch,
    FetchedFile,
    HostKey,
    Notice,
    Outcome,
    StandingFault,
    Transfer,
)
