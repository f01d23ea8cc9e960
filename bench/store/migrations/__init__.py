"""Everything that opens what an earlier release stored. Nothing here changes a file."""
