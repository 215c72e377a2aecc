"""A diff goes in; verified findings and a comment come out."""
