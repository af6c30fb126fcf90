"""Saving the recipients of notices."""

from loader_admin import models
from loader_admin.services.rules.schema.editing import find
from loader_admin.services.rules.versioning import NamedStore
from pipeline.definitions.notice import NoticeDefinition
from pipeline.definitions.secrets import HasSecrets


class RecipientStore(NamedStore[models.Recipient, NoticeDefinition]):
    """Recipients refer to their loaders by key, and keep their secrets out of their versions."""

    model = models.Recipient
    definition_type = NoticeDefinition
    called = "a notice"

    def holders_of_secrets(self, definition: NoticeDefinition) -> dict[str, HasSecrets | None]:
        return {"secrets": definition}

    def follow_up(self, row: models.Recipient, definition: NoticeDefinition) -> None:
        row.loaders.set([find(models.LoaderConfig.objects, "name", name, "loaders") for name in definition.loaders])


RECIPIENTS = RecipientStore()


def definition_of(recipient: models.Recipient) -> NoticeDefinition:
    return NoticeDefinition.parse(recipient.definition)
