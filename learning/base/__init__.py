"""The base model: what everyone's sentences mean, before a sender has taught anything."""
