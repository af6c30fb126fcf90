"""The Django application."""

from django.apps import AppConfig


class Application(AppConfig):
    """Gives it the name under which the users' pages list the tokens."""

    name = "loader_admin"
    verbose_name = "Loader Admin"
