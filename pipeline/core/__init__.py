"""What every other package builds on: tables, issues and their codes, limits, units and names."""
