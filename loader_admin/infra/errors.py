class Refused(Exception):
    """What was asked cannot be done, and the message tells the user why."""
