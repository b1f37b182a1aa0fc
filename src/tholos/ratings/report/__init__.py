"""The sections of a questionnaire's report."""
