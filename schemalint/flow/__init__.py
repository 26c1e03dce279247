"""What the code behind a tool does with its arguments."""
