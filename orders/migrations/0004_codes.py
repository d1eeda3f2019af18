from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0003_shop_uuid"),
    ]

    operations = [
        migrations.AddField(
            model_name="timelineentry",
            name="cause",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="timelineentry",
            name="kind",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="timelineentry",
            name="role",
            field=models.TextField(
                choices=[("buyer", "buyer"), ("staff", "staff"), ("shop", "shop"), ("stripe", "Stripe")],
                db_default="",
            ),
        ),
        migrations.AddField(
            model_name="timelineentry",
            name="username",
            field=models.TextField(db_default=""),
        ),
        migrations.AlterField(
            model_name="reviewcase",
            name="resolution",
            field=models.TextField(
                choices=[
                    ("approved", "approved"),
                    ("accepted", "accepted"),
                    ("kept", "kept"),
                    ("called_off", "called off"),
                    ("not_made", "not made"),
                    ("dismissed", "dismissed"),
                    ("retried", "retried"),
                    ("dropped", "dropped"),
                    ("resent", "resent"),
                    ("code_supplied", "code supplied"),
                    ("new_code", "new code"),
                    ("push_sent", "push sent"),
                    ("no_push_pending", "no push is pending"),
                    ("name_safe", "name is safe"),
                    ("destination_corrected", "destination corrected"),
                    ("by_hand", "by hand"),
                    ("not_handed_over", "nothing was handed over"),
                    ("money_returned", "money returned"),
                    ("payment_kept", "payment kept"),
                    ("no_longer_processing", "the payment is no longer processing"),
                    ("never_paid", "Stripe has no payment for it"),
                    ("refund_found", "the refund was found"),
                    ("nothing_owed", "nothing more is owed under it"),
                    ("no_excess", "no excess is owed"),
                    ("paid_or_gone", "the price is paid, or the name has gone"),
                    ("name_back", "the name is back"),
                    ("buyer_chose_again", "the buyer chose again"),
                    ("buyer_asked_again", "the buyer is asked again"),
                    ("destination_changed", "the destination changed"),
                    ("lock_ended", "the transfer lock has ended"),
                    ("code_readable", "the code could be shown"),
                    ("name_left", "the name left the account"),
                    ("transfer_moved_on", "the transfer moved on"),
                    ("transfer_complete", "transfer complete"),
                    ("withdrawn", "hand-over withdrawn"),
                    ("key_works", "the key works again"),
                    ("connection_tested", "the connection test passed"),
                    ("account_deleted", "the account was deleted"),
                    ("mail_accepted", "the mail server took the next message"),
                    ("secrets_readable", "the keys read every secret again"),
                    ("rule_holds", "the rule holds again"),
                    ("refund_failed_or_gone", "the refund failed, or the name has gone"),
                ],
                default="",
            ),
        ),
        migrations.AlterField(
            model_name="timelineentry",
            name="actor",
            field=models.TextField(db_default=""),
        ),
        migrations.AlterField(
            model_name="timelineentry",
            name="what",
            field=models.TextField(db_default=""),
        ),
        migrations.AlterField(
            model_name="timelineentry",
            name="why",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="casenote",
            name="remark",
            field=models.JSONField(null=True),
        ),
    ]
