"""The page that analyses a survey tool's exports."""
