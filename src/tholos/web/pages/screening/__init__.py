"""The pages for screening by hand."""
