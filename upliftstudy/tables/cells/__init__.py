"""From cells of text, as people type and print them, to named columns."""
