"""The weekly run, which reads each endpoint's own 402: its plan, robots.txt, the visits and their record."""
