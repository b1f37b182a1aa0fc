"""Declare, start, resume and steer a run, and assemble its result and its report."""
