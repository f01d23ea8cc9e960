"""From what a reader returns to checked pixels, labels, attributes and splits."""
