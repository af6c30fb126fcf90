"""Why a workbook is refused."""


class Fault(Exception):
    """Its arguments are sent to the parent: a reason, then any sheets that it is about."""
