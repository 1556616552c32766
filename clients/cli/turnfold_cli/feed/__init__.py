"""What `turnfold events` is made of: it follows the feed, and prints or posts each event."""
