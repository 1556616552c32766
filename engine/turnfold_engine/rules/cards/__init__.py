"""The card kit: zones, what each seat knows of them, and the views that follow."""
