"""What makemigrations writes once DEFAULT_AUTO_FIELD is BigAutoField."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shop", "0001_initial")]
    operations = [
        migrations.AlterField(model, "id", models.BigAutoField(
            auto_created=True, primary_key=True, serialize=False, verbose_name="ID"))
        for model in ("order", "item")
    ]
