"""The `loader-admin` command."""
