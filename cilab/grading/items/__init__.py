"""How each graded item is decided. A check returns an Outcome; a LabError fails its item."""
