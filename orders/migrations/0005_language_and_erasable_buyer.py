import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0004_codes"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="order",
            name="seal_is_final",
        ),
        migrations.AddField(
            model_name="order",
            name="language",
            field=models.TextField(db_default="en", default="en"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="order",
            trigger=pgtrigger.compiler.Trigger(
                name="seal_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."number" IS DISTINCT FROM (NEW."number") OR OLD."buyer_id" IS DISTINCT FROM (NEW."buyer_id") OR OLD."domain_id" IS DISTINCT FROM (NEW."domain_id") OR OLD."domain_name" IS DISTINCT FROM (NEW."domain_name") OR OLD."list_price_minor" IS DISTINCT FROM (NEW."list_price_minor") OR OLD."discount_id" IS DISTINCT FROM (NEW."discount_id") OR OLD."discount_code" IS DISTINCT FROM (NEW."discount_code") OR OLD."discount_minor" IS DISTINCT FROM (NEW."discount_minor") OR OLD."amount_minor" IS DISTINCT FROM (NEW."amount_minor") OR OLD."currency" IS DISTINCT FROM (NEW."currency") OR OLD."livemode" IS DISTINCT FROM (NEW."livemode") OR OLD."terms_id" IS DISTINCT FROM (NEW."terms_id") OR OLD."private_link_id" IS DISTINCT FROM (NEW."private_link_id") OR OLD."idempotency_key" IS DISTINCT FROM (NEW."idempotency_key") OR OLD."request_hash" IS DISTINCT FROM (NEW."request_hash") OR OLD."created_at" IS DISTINCT FROM (NEW."created_at"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="d157891890d4e9ec2df1779ca25f484ae9d7ab13",
                    operation="UPDATE",
                    pgid="pgtrigger_seal_is_final_54395",
                    table="orders_order",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="order",
            trigger=pgtrigger.compiler.Trigger(
                name="buyer_is_only_erased",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN ((OLD.buyer_email IS DISTINCT FROM NEW.buyer_email AND NEW.buyer_email::text <> '') OR (OLD.buyer_ip IS DISTINCT FROM NEW.buyer_ip AND NEW.buyer_ip::text <> ''))",
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="a4dce095099ddd8381df324d9808e8c29ae439ad",
                    operation="UPDATE",
                    pgid="pgtrigger_buyer_is_only_erased_3c934",
                    table="orders_order",
                    when="BEFORE",
                ),
            ),
        ),
    ]
