"""`report.html`: a run folder's edits as one page that opens without a server."""

from veredit.report.page import write_report

__all__ = ["write_report"]
