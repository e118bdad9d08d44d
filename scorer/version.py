"""The release number, which every signature carries."""

VERSION = "0.4.0"
