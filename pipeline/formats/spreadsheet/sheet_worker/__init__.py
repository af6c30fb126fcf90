"""The child process that opens a workbook, under a memory cap. It imports neither `pipeline` nor Polars.

Calamine gives the values. What it leaves out, such as number formats, comes from one `*_notes` module for each format.
Excel 2003 XML and HTML tables are parsed here.
"""
