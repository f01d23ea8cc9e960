"""From a YAML file to a Suite, and from a Suite to a Plan."""
