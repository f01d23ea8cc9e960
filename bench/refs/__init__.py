"""From `use:` to a callable, its options and its identity."""
