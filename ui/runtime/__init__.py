"""The state of the app, the threads that change it, and the frames that they publish."""
