"""The one rewrite of a log: pure functions from its events to as many events, less one person."""
