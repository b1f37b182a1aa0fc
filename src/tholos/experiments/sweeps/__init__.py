"""One study, run under many conditions, on many questions, with one budget."""
