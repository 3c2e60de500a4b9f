"""Making a worktree for a chat, bringing its work into the main checkout, and removing it."""
