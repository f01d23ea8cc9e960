"""The built-in perturbations, each a function `name(images, level, generator, *, ...)`."""
