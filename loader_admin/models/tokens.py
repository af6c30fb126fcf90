"""API tokens, of which knox keeps only a hash and the first characters."""

from django.db import models
from django.utils import timezone
from knox.models import AbstractAuthToken


class ApiToken(AbstractAuthToken):
    """One of a user's keys to the API."""

    name = models.CharField(max_length=100, help_text="What it is for, such as the program that uses it.")
    last_used = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.name} ({self.user})"

    @property
    def has_expired(self) -> bool:
        return self.expiry is not None and self.expiry <= timezone.now()
