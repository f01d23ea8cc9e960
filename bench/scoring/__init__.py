"""From stored readings to answers and a run folder."""
