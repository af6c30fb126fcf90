from django.db import migrations

from loader_admin.models.fields import OrderedJSONField


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0012_first_feed_versions")]

    operations = [migrations.AddField("feed", "answers", OrderedJSONField(blank=True, default=dict))]
