"""What the lessons' thumbnails show, as plain numbers. No Qt here: it runs in a worker thread.

Each takes a few milliseconds, on a few examples. A sketch gives the look of a lesson and is no result.
"""
