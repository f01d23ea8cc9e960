"""The figures of a report.

`claims`, `scores`, `training`, `costs`, `examples` and `inspection` turn a run into charts, which
are plain data. `lines`, `dots`, `images`, `inside` and `parse` draw the panels, and `export` makes
the files.
"""
