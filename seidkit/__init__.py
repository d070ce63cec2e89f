"""What sounded, who spoke and exactly when."""
