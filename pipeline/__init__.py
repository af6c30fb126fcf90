"""Turns a file and frozen rules into a change set. It imports neither Django nor Celery."""
