"""What to look for: targets, their files, teaching them and finding them."""
