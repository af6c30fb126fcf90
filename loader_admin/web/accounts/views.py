"""Signing in and out, and changing one's password."""

from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import path


class PasswordChange(SuccessMessageMixin, views.PasswordChangeView):
    """Django's page, in the console's look."""

    template_name = "accounts/password.html"
    success_url = "/"
    success_message = "Your password is changed."


urlpatterns = [
    path("login/", views.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", views.LogoutView.as_view(), name="logout"),
    path("password/", PasswordChange.as_view(), name="password-change"),
]
