"""Turn a YAML file into a `Suite`, in four steps.

1. Parse: `parse.py` reads each file, and `spelling.py` gives every key one spelling.
2. Merge: `layers.py` lists the parents, profiles and `--set`s, and `merge.py` makes one tree.
3. Validate: `read.py` checks each entry against `schema.py`, and imports what `use` names.
4. Expand: a grid becomes models, and each model gets a recipe in each regime.

`file.open_suite` takes the first two steps, and `read.read_suite` takes the others.
"""
