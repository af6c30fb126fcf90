"""A person's answers for a file, kept with it until its loader is saved."""

from dataclasses import asdict, fields
from typing import Any

from django.http import QueryDict

from loader_admin import models
from pipeline.suggest.proposals.plan import ColumnPlan, FilePlan


def keep_answers(feed: models.Feed, reading: QueryDict, plan: FilePlan | None = None) -> None:
    """`reading` holds the fields of the first page. Without a `plan`, the kept one stays."""
    feed.answers |= {"reading": reading.urlencode()} | ({"plan": asdict(plan)} if plan else {})
    models.Feed.objects.filter(pk=feed.pk, config=None).update(answers=feed.answers)


def forget_answers(feed: models.Feed) -> None:
    feed.answers = {}
    feed.save(update_fields=["answers"])


def kept_reading(feed: models.Feed) -> QueryDict:
    return QueryDict(feed.answers.get("reading", ""))


def with_kept_answers(proposed: FilePlan, feed: models.Feed) -> FilePlan | None:
    """The kept plan, with the proposals for columns that it lacks. None if the file is now read as another table."""
    kept = feed.answers.get("plan")
    headers = {column.header for column in proposed.columns}
    if not kept or not headers.issuperset([*kept["id_columns"], *filter(None, [kept["family_column"]])]):
        return None
    columns = {column["header"]: ColumnPlan(**_of(ColumnPlan, column)) for column in kept["columns"]}
    plan = FilePlan(**_of(FilePlan, kept))
    plan.columns = [columns.get(column.header, column) for column in proposed.columns]
    return plan


def _of(kind: type, kept: dict[str, Any]) -> dict[str, Any]:
    return {field.name: kept[field.name] for field in fields(kind) if field.name in kept}
