"""The schema, loaders, adapters and set-up files."""
