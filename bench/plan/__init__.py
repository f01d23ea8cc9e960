"""From a suite and its data to trials, tests and the keys that they are stored under."""
