from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0020_blocks_and_words"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="record",
            name="record_listing",
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                fields=["scope", "federated_id", "type_path", "creator_config_id", "sources"], name="record_listing"
            ),
        ),
    ]
