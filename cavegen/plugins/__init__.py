"""What is installed into editors, and the Python that those extensions call."""
