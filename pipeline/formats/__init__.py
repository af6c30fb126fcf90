"""File formats, a folder each: a user's file as chunks of text columns, and tables as files."""
