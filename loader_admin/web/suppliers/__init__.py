"""Suppliers: their list, each one's overview, and the report to send to one."""
