from django.urls import path

from payments.stripe.webhooks.view import stripe_webhook

urlpatterns = [path("webhooks/stripe/", stripe_webhook, name="stripe-webhook")]
