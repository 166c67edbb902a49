"""Time expressions in German and English: reading them, repeating them, wording them."""
