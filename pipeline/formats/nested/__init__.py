"""What JSON and XML share in making rows of nested records: which records, which entries, selectors and units."""
