"""The figures of a report.

`claims`, `scores`, `training` and `examples` turn a run into charts, which are plain data.
`lines`, `dots` and `images` draw the three kinds of panel, and `export` makes the files.
"""
