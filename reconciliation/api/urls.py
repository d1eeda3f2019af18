from django.urls import path

from reconciliation.api import views

urlpatterns = [
    path("payments/", views.Payments.as_view()),
    path("review-cases/", views.ReviewCases.as_view()),
    path("reports/counts/", views.CountsReport.as_view()),
    path("reports/money/", views.MoneyReport.as_view()),
]
