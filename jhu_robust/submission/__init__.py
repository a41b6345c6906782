"""Packaging translations in the formats that shared tasks accept, and checking such files."""

from jhu_robust.submission.checking import Summary, check_submission
from jhu_robust.submission.formats import SubmissionFormat
from jhu_robust.submission.source import source_segments
from jhu_robust.submission.writing import write_submission

__all__ = ["SubmissionFormat", "Summary", "check_submission", "source_segments", "write_submission"]
