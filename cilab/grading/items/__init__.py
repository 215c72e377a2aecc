"""How each graded item is decided. A check returns its verdict, or raises one."""
