"""The fixes beside a load's problems and holds."""
