from django.urls import path

from accounting.api import views

urlpatterns = [
    path("reports/counts/", views.CountsReport.as_view()),
    path("reports/money/", views.MoneyReport.as_view()),
]
