"""Turn stored readings into answers, rankings and the other contents of a run folder."""
