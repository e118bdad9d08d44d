"""What every part of the scorer uses: problems, limits, options, keys of suite.toml and safe writing."""
