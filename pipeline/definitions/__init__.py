"""The definitions that people write, validated alike for forms, the API and set-up files."""
