"""One measure a file. A new file here is found by itself; its name is the measure's."""
