"""The tuned CapsNet timed beside a textbook one."""
