"""Help for writing plug-ins: templates, the contract's checks, and the catalogue."""
