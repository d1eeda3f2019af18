import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0002_more_reasons_and_statuses"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="shop",
            name="stamp_is_final",
        ),
        migrations.RenameField(
            model_name="shop",
            old_name="mark",
            new_name="uuid",
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="shop",
            trigger=pgtrigger.compiler.Trigger(
                name="stamp_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."uuid" IS DISTINCT FROM (NEW."uuid") OR OLD."stripe_account" IS DISTINCT FROM (NEW."stripe_account") OR OLD."livemode" IS DISTINCT FROM (NEW."livemode"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="2625bed3c0ec592d4cfb85f6b46b1671106bd72d",
                    operation="UPDATE",
                    pgid="pgtrigger_stamp_is_final_8519a",
                    table="orders_shop",
                    when="BEFORE",
                ),
            ),
        ),
    ]
