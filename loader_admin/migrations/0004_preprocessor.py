import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0003_adapters"),
    ]

    operations = [
        migrations.AddField(
            model_name="loaderconfig",
            name="secrets",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="PreprocessorCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("batch", models.PositiveIntegerField()),
                ("of_batches", models.PositiveIntegerField()),
                ("token_hash", models.CharField(blank=True, db_index=True, max_length=64)),
                ("deadline", models.DateTimeField(null=True)),
                ("acknowledged", models.BooleanField(default=False)),
                ("expired", models.BooleanField(default=False)),
                ("reply", models.CharField(blank=True, max_length=200)),
                ("sent_at", models.DateTimeField(auto_now_add=True)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "process",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="loader_admin.loaderprocess",
                    ),
                ),
            ],
            options={
                "ordering": ["batch"],
                "constraints": [models.UniqueConstraint(fields=("process", "batch"), name="call_batch")],
            },
        ),
    ]
