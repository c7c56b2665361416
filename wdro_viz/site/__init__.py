"""The static host: a folder of files, in which each visitor's browser runs the Python."""
