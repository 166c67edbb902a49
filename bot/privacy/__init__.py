"""Export, erasure and expiry of personal data."""
