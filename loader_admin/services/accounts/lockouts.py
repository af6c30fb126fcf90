"""A new password ends a lockout."""

from axes.utils import reset
from django.contrib.auth.models import User


class EndLockout:
    """Listed among the password validators, which Django tells of each new password, however it is set."""

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def password_changed(self, password: str, user: User) -> None:
        reset(username=user.get_username())

    def get_help_text(self) -> str:
        return "A new password ends a lockout after failed logins."
