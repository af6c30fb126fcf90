"""The Django application: the console, the API and the commands, over shared services."""
