"""What names and descriptions say, worked out once for the rules that judge them."""
