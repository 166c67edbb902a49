"""Understanding a sender's other wordings, and knowing when not to trust that."""
