"""The one header matcher: how alike two headers are, and which property a column is."""
