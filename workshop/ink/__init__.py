"""From a picture to its ink, and from that to the small image that a network sees."""
