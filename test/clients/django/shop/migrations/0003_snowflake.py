"""The conversion."""

from django.contrib.postgres.operations import CreateExtension
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("shop", "0002_big_keys")]
    operations = [
        CreateExtension("snowflake"),
        migrations.RunSQL("SELECT * FROM snowflake_convert('shop_order')"),
        migrations.RunSQL("SELECT * FROM snowflake_convert('shop_item')"),
    ]
