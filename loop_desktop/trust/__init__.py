"""What a folder would run or change unasked, and whether its user has agreed to that."""
