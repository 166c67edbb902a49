"""What `gemerkt doctor` looks at. `gemerkt setup` tries credentials with the same checks."""
