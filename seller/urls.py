from django.urls import path

from seller import views

urlpatterns = [
    path("theme.css", views.theme, name="theme"),
    path("logo/<slug:digest>.png", views.logo, name="logo"),
]
