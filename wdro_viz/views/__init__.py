"""What a page is made of, and the computing and words that several pages share."""
