"""Events for people to see and hear. Each module imports what it alone needs, so import the module that you use."""
