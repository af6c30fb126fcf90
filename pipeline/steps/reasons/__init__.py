"""The sentences in which steps tell a trace why they changed a cell."""
