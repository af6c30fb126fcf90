from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0017_commit_numbers"),
    ]

    operations = [
        migrations.AddField(
            model_name="savedexport",
            name="delivered_rows",
            field=models.BigIntegerField(null=True),
        ),
    ]
