"""One package per entry of the side bar. Views do no mathematics and do not know each other."""
