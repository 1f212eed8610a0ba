"""What the commands print. Each function returns text, and the CLI writes it."""
