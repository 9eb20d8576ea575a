"""What the other parts share: the channels, the workspace as they show it, and types."""
