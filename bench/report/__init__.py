"""Turn a stored run into pages, figures, tables and terminal text, without torch or Ray.

`sections.py` lists what a report says, as blocks. `overview.py`, `figures/` and `tables/` make
those, `render/` turns blocks into files, and `build.py` writes them.
"""
