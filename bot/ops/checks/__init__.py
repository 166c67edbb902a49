"""The checks that `gemerkt doctor` runs. `gemerkt setup` tests credentials with them too."""
