"""What listings are filtered, sorted and counted by."""
