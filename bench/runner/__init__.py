"""The driver: what is left to do, sending it out, and storing what comes back."""
