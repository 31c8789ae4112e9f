"""An output to statements that stand alone, and the text that claims nothing."""
