"""An audit in plain words, tables and charts."""
