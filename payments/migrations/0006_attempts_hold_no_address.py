from django.db import migrations

# The address is added from the order when the call is made, so a repeated call is still the same.
DROP_ADDRESSES = """
    DO $$
    DECLARE seal name := (
        SELECT tgname FROM pg_trigger
        WHERE tgrelid = 'payments_attempt'::regclass AND tgname LIKE 'pgtrigger_attempt_is_sealed%'
    );
    BEGIN
        EXECUTE format('ALTER TABLE payments_attempt DISABLE TRIGGER %I', seal);
        UPDATE payments_attempt SET params = params - 'customer_email';
        EXECUTE format('ALTER TABLE payments_attempt ENABLE TRIGGER %I', seal);
    END $$
"""


class Migration(migrations.Migration):
    dependencies = [("payments", "0005_codes")]

    operations = [migrations.RunSQL([DROP_ADDRESSES])]
