"""Issues from calling a preprocessor."""

from pipeline.core.issues import Area, IssueKind

UNREACHABLE = Area.PREPROCESSOR.error(
    "service-unreachable", "The service could not be reached", "Check that it is running, and its address."
)
TIMED_OUT = Area.PREPROCESSOR.error(
    "service-timeout", "The service took too long", "Raise the timeout (timeoutMs), or send fewer rows (batchSize)."
)
SERVICE_ERROR = Area.PREPROCESSOR.error(
    "service-error", "The service reported an error", "Remove its cause and run the load again."
)
BAD_REPLY = Area.PREPROCESSOR.error(
    "bad-reply", "The service's reply cannot be used", "Show the message to whoever runs the service."
)
TOO_LARGE = Area.PREPROCESSOR.error(
    "payload-too-large",
    "Too much data for one call",
    "Send the rows in smaller batches (batchSize), or raise PIPELINE_MATERIALIZE_MAX_MB.",
)

OTHER_HEADER = IssueKind(
    "other-header",
    "A later batch came back with another header",
    "The first header was used for all rows. Make the service return the same one each time.",
)
RENUMBERED = IssueKind(
    "renumbered",
    "The service added or removed rows",
    "Row numbers are those of the returned data, which the Preprocessor step shows.",
)
