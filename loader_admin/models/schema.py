"""What the catalog can hold. Write these through `services.schema`, which keeps stored values readable."""

from django.db import models


class OptionSet(models.Model):
    slug = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name


class Option(models.Model):
    option_set = models.ForeignKey(OptionSet, models.CASCADE, related_name="options")
    key = models.CharField(max_length=200)
    label = models.CharField(max_length=200)
    code = models.CharField(max_length=200, blank=True)
    archived = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["option_set", "key"], name="option_key")]

    def __str__(self) -> str:
        return self.label


class EntityType(models.Model):
    path = models.CharField(max_length=200, unique=True)
    label = models.CharField(max_length=200)
    archived = models.BooleanField(default=False)

    class Meta:
        ordering = ["path"]

    def __str__(self) -> str:
        return self.path


class Property(models.Model):
    entity_type = models.ForeignKey(EntityType, models.CASCADE, related_name="properties")
    slug = models.CharField(max_length=200)
    label = models.CharField(max_length=200)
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

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["entity_type", "slug"], name="property_slug")]

    def __str__(self) -> str:
        return self.label


class Project(models.Model):
    identifier = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["identifier"]

    def __str__(self) -> str:
        return self.name


class Assortment(models.Model):
    identifier = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)
    project = models.ForeignKey(Project, models.PROTECT, null=True, blank=True, related_name="assortments")

    class Meta:
        ordering = ["identifier"]

    def __str__(self) -> str:
        return self.name
