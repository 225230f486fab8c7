"""One package for each subject of the two chapters. Each computes plain data, which a page then draws."""
