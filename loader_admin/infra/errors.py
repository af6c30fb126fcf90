"""The error that services raise for a user to read."""


class Refused(Exception):
    """What was asked cannot be done, and the message tells the user why."""
