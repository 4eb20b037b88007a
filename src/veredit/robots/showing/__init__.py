"""Pictures of a robot by itself: test poses, and reference views."""
