"""The Ebb tab: all that it shows, as data and words that the browser only has to draw."""
