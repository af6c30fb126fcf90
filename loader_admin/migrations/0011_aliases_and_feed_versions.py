from django.conf import settings
from django.db import migrations, models

from loader_admin.models.fields import OrderedJSONField


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0010_parts_names_and_removals"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField("option", "aliases", models.JSONField(blank=True, default=list)),
        migrations.AddField("property", "aliases", models.JSONField(blank=True, default=list)),
        migrations.CreateModel(
            name="FeedVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stored", OrderedJSONField()),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("author", models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, "+", null=True)),
                ("feed", models.ForeignKey("loader_admin.feed", models.CASCADE, related_name="versions")),
            ],
            options={
                "ordering": ["-number"],
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("feed", "number"), name="feed_version_number")],
            },
        ),
    ]
