"""What `turnfold new` writes."""
