"""Turn a `use:` reference into a callable, its options and its identity."""
