"""What the commands print: reports, progress, logs and errors."""
