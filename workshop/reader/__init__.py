"""--predict and --draw: from a picture to the digits in it."""
