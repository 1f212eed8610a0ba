"""`dsh-ebb demo`: a story, and the driver and scripted model that play it on the real host."""
