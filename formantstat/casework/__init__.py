"""The trained system: trials, validation, comparison, identification and storage."""
