"""The search for a small subset of inputs."""
