"""`bench speed`: time the tuned CapsNet beside a textbook one."""
