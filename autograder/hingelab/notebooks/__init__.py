"""What a notebook holds. Nothing here runs it."""
