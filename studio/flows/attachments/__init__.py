"""Files that are kept beside a draft, as the values of its list inputs."""
