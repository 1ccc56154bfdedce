"""A model that is added after the conversion."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shop", "0003_snowflake")]
    operations = [
        migrations.CreateModel("Refund", [
            ("id", models.BigAutoField(
                auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ("order", models.ForeignKey("shop.Order", models.CASCADE)),
        ]),
        migrations.RunSQL("SELECT * FROM snowflake_convert('shop_refund')"),
    ]
