"""The built-in datasets, each a function `name(root, split, *, ...)`."""
