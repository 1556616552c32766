"""Two of the bench games without the card kit, as peers for its speed and its rules."""
