"""What the catalog can hold. Write these through `services.rules.schema`, which keeps stored values readable."""

from django.db import models


class OptionSet(models.Model):
    """The choices of select properties."""

    slug = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name


class Option(models.Model):
    """One choice. Records hold its key, so the key never changes."""

    option_set = models.ForeignKey(OptionSet, models.CASCADE, related_name="options")
    key = models.CharField(max_length=200)
    label = models.CharField(max_length=200)
    aliases = models.JSONField(default=list, blank=True)
    code = models.CharField(max_length=200, blank=True)
    # The key of the option that it lies below.
    parent = models.CharField(max_length=200, blank=True)
    archived = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["option_set", "key"], name="option_key")]

    def __str__(self) -> str:
        return self.label


class EntityType(models.Model):
    """A type of entity. Its path names its ancestors."""

    path = models.CharField(max_length=200, unique=True)
    label = models.CharField(max_length=200)
    archived = models.BooleanField(default=False)

    class Meta:
        ordering = ["path"]

    def __str__(self) -> str:
        return self.path


class Property(models.Model):
    """A property of a type and of its subtypes: a `PropertyDefinition`."""

    entity_type = models.ForeignKey(EntityType, models.CASCADE, related_name="properties")
    slug = models.CharField(max_length=200)
    label = models.CharField(max_length=200)
    aliases = models.JSONField(default=list, blank=True)
    type = models.CharField(max_length=20)
    option_set = models.ForeignKey(OptionSet, models.PROTECT, null=True, blank=True, related_name="properties")
    unit = models.CharField(max_length=10, blank=True)
    currency = models.CharField(max_length=3, blank=True)
    precision = models.PositiveSmallIntegerField(null=True, blank=True)
    target = models.CharField(max_length=200, blank=True)
    required = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    keep_case = models.BooleanField(default=False)
    level = models.CharField(max_length=10, default="option")
    recommended = models.BooleanField(default=False)
    picture = models.BooleanField(default=False)
    min = models.FloatField(null=True, blank=True)
    max = models.FloatField(null=True, blank=True)
    max_length = models.PositiveIntegerField(null=True, blank=True)
    pattern = models.TextField(blank=True)
    format = models.CharField(max_length=10, blank=True)
    unique = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["entity_type", "slug"], name="property_slug")]

    def __str__(self) -> str:
        return self.label


class Container(models.Model):
    """A named set of items."""

    identifier = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)

    class Meta:
        abstract = True
        ordering = ["identifier"]

    def __str__(self) -> str:
        return self.name


class Project(Container):
    """A set of items that can hold assortments."""


class Assortment(Container):
    """A set of items that have values of their own in it."""

    project = models.ForeignKey(Project, models.PROTECT, null=True, blank=True, related_name="assortments")
