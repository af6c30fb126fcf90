from django.db import migrations, models

import loader_admin.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0013_guided_answers"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", loader_admin.models.fields.BytewiseTextField()),
                ("federated_id", loader_admin.models.fields.BytewiseTextField()),
                ("type_path", loader_admin.models.fields.BytewiseTextField()),
                ("name", models.TextField(blank=True)),
                ("parent", loader_admin.models.fields.BytewiseTextField(blank=True)),
                ("data", models.TextField()),
                ("search", models.TextField()),
                ("last_process_id", models.BigIntegerField()),
                ("creator_config_id", models.BigIntegerField()),
                ("statements", models.TextField(null=True)),
                ("sources", loader_admin.models.fields.BytewiseTextField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("loader_id", models.BigIntegerField()),
                ("scope", loader_admin.models.fields.BytewiseTextField()),
                ("own_id", loader_admin.models.fields.BytewiseTextField()),
                ("federated_id", loader_admin.models.fields.BytewiseTextField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="loaderprocess",
            name="process_undone_once",
        ),
        migrations.RemoveIndex(
            model_name="record",
            name="record_listing",
        ),
        migrations.AddField(
            model_name="record",
            name="sources",
            field=loader_admin.models.fields.BytewiseTextField(null=True),
        ),
        migrations.AddField(
            model_name="record",
            name="statements",
            field=models.TextField(null=True),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                fields=[
                    "scope",
                    "federated_id",
                    "type_path",
                    "creator_config_id",
                    "last_process_id",
                    "search",
                    "sources",
                ],
                name="record_listing",
            ),
        ),
        migrations.AddConstraint(
            model_name="loaderprocess",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["COMPLETED", "FAILED", "CANCELLED"]), _negated=True),
                fields=("undoes",),
                name="one_undo_at_a_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="deletedrecord",
            constraint=models.UniqueConstraint(fields=("scope", "federated_id"), name="deleted_record_key"),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(fields=["loader_id"], name="link_loader"),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(fields=["scope", "federated_id"], name="link_entity"),
        ),
    ]
