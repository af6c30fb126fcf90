import django.db.models.deletion
from django.db import migrations, models

import loader_admin.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0002_roots_and_groups"),
    ]

    operations = [
        migrations.CreateModel(
            name="Adapter",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("definition", loader_admin.models.fields.OrderedJSONField()),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="feed",
            name="adapter",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="loader_admin.adapter",
            ),
        ),
    ]
