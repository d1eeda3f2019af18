from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="order",
            name="payment_status",
            field=models.TextField(
                choices=[
                    ("unpaid", "Not paid"),
                    ("processing", "Payment processing"),
                    ("under_review", "Payment under review"),
                    ("confirmed", "Payment confirmed"),
                    ("refunded", "Payment refunded"),
                    ("disputed", "Payment disputed"),
                    ("charged_back", "Payment returned by the bank"),
                    ("kept", "Payment settled with the seller"),
                ],
                default="unpaid",
            ),
        ),
        migrations.AlterField(
            model_name="reviewcase",
            name="reason",
            field=models.TextField(
                choices=[
                    ("amount_mismatch", "Paid another amount"),
                    ("currency_mismatch", "Paid in another currency"),
                    ("session_mismatch", "Paid through another session"),
                    ("metadata_mismatch", "Payment names another order"),
                    ("late_payment", "Paid, but the order is closed"),
                    ("second_payment", "Paid twice"),
                    ("name_off_sale", "Paid, but the name is off sale"),
                    ("excess_payment", "Paid more than the price"),
                    ("unknown_order", "Payment without an order"),
                    ("unexpected_status", "Checkout in an unexpected status"),
                    ("stripe_disagrees", "Stripe does not bear the payment out"),
                    ("partial_refund", "Partly refunded before release"),
                    ("refund_failed", "Refund failed"),
                    ("refund_unknown", "Refund outcome unknown"),
                    ("refund_overtaken", "Refund not sent: the name arrived"),
                    ("dispute", "Dispute"),
                    ("fraud_warning", "Early fraud warning"),
                    ("radar_review", "Radar review"),
                    ("release_approval", "Release needs approval"),
                    ("manual_transfer", "Hand over by hand"),
                    ("name_unavailable", "Name cannot be handed over"),
                    ("name_gone", "The name of a paid order has gone"),
                    ("push_unknown", "Push outcome unknown"),
                    ("transfer_problem", "Buyer reports a problem"),
                    ("wrong_destination", "Name went elsewhere"),
                    ("buyer_silent", "Buyer has not acted"),
                    ("recall", "Take the hand-over back"),
                    ("name_unpaid", "Name gone, money returned"),
                    ("registrar_account", "Registrar refuses our key"),
                    ("names_withheld", "Names taken off sale"),
                    ("job_failed", "Background work failed"),
                    ("mail_refused", "The mail server refuses our mail"),
                    ("secrets_unreadable", "Stored secrets cannot be decrypted"),
                    ("export_unknown", "Analytics outcome unknown"),
                    ("restored", "Restored from a backup"),
                    ("audit", "Audit found a broken rule"),
                ]
            ),
        ),
    ]
