from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("reconciliation", "0002_rehearsals")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable("Export", "accounting_export")],
            state_operations=[migrations.DeleteModel("Export")],
        )
    ]
