"""What all pictures share: SVG that escapes its text, a style, and films of steps."""
