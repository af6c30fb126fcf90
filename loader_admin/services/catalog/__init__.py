"""The stored records: finding, exporting and writing them."""
