"""All that is DSH's: its rows and their rules, its log files, its home and its profiles."""
