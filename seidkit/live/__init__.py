"""Listening as it happens: a stream's memory, microphones and pipes, and the session that `seidkit listen` runs."""
