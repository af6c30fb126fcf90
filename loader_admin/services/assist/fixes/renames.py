"""The fix for a renamed header, for a file that was given to its loader by hand."""

from collections.abc import Iterator

from loader_admin.services.assist.dropped.matching import DroppedFile, KnownLoaders
from loader_admin.services.assist.dropped.starting import save_renames
from loader_admin.services.assist.fixes.fix import Answers, Fix, FixableLoad, Question
from pipeline.core.codes import COLUMN_GONE, MISSING_SOURCE, NO_SOURCE
from pipeline.core.names import quote
from pipeline.results.issue_list import IssueGroup


def rename_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    if group.kind not in (MISSING_SOURCE, NO_SOURCE, COLUMN_GONE):
        return
    loaders = KnownLoaders()
    questions = [
        Question(
            key=lost.header,
            label=f"{quote(lost.header)} is now",
            note=f"Proposed for {', '.join(lost.reasons)}" if lost.reasons else "",
            choices={"": "Not in this file"} | {header: header for header in lost.candidates},
            proposal=lost.proposal or "",
        )
        for lost in DroppedFile(load.feed, loaders).lost_headers(loaders.all[load.config.pk])
    ]

    def save(answers: Answers) -> None:
        load.config.refresh_from_db()
        save_renames(load.config, load.feed, {old: answer.choice for old, answer in answers.items()}, load.user)

    if questions:
        yield Fix(
            key="renames",
            title="Map a renamed header",
            effect="The old header keeps working.",
            role=load.adapter_role,
            save=save,
            questions=questions,
            makes_adapter=not load.rules.adapter,
        )
