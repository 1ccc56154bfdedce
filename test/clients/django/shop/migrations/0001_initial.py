"""The tables as they were, with integer keys."""

from django.db import migrations, models


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel("Order", [
            ("id", models.AutoField(primary_key=True)),
            ("customer", models.TextField()),
        ]),
        migrations.CreateModel("Item", [
            ("id", models.AutoField(primary_key=True)),
            ("order", models.ForeignKey("shop.Order", models.CASCADE)),
        ]),
    ]
