"""Reads a column's text as numbers, measurements, dates, options and lists."""
