"""The catalog's list and an entity's page."""
