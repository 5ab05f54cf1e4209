"""Reads the samples' info.xml files, for the build and for tools/samples.py."""
